"""The catalog's types, offerings and prices, as EC2 and the Pricing service would state them."""

import json
from functools import cache

from .account import Account, Json
from .catalog import Catalog, Row, items
from .wire import Query, Reply, response

# Karpenter goes by EC2's spelling of these when it counts GPUs.
GPU_MAKERS = {"nvidia": "NVIDIA", "amd": "AMD", "habana": "Habana"}


def _devices(cell: str) -> list[Json]:
    fields = (item.split(":") for item in items(cell))
    return [
        {
            "manufacturer": GPU_MAKERS.get(maker, maker),
            "name": name,
            "count": count,
            "memoryInfo": {"sizeInMiB": memory},
            "coreInfo": {"count": cores} if cores != "0" else None,
        }
        for maker, name, count, memory, cores in fields
    ]


def _described(row: Row) -> Json:
    gpus, accelerators = _devices(row["gpus"]), _devices(row["accelerators"])
    neuron = [device for device in accelerators if device["coreInfo"]]
    cards = range(int(row["network-cards"]))
    store = {
        "totalSizeInGB": row["instance-store-gb"],
        "nvmeSupport": "required" if row["nvme"] == "y" else "unsupported",
    }
    ebs = {"ebsOptimizedSupport": "default", "ebsOptimizedInfo": {"maximumBandwidthInMbps": row["ebs-mbps"]}}
    return {
        "instanceType": row["name"],
        "hypervisor": row["hypervisor"] or None,
        "supportedUsageClasses": items(row["capacity-types"]),
        "processorInfo": {
            "supportedArchitectures": ["x86_64" if row["arch"] == "amd64" else "arm64"],
            "manufacturer": row["cpu-manufacturer"] or None,
            "sustainedClockSpeedInGhz": int(row["clock-mhz"]) / 1000 or None,
            "supportedFeatures": ["nested-virtualization"] if row["nested-virtualization"] == "y" else None,
        },
        "vCpuInfo": {"defaultVCpus": row["vcpus"]},
        "memoryInfo": {"sizeInMiB": row["memory-mib"]},
        "instanceStorageInfo": store if row["instance-store-gb"] else None,
        "ebsInfo": ebs if row["ebs-mbps"] else {"ebsOptimizedSupport": "unsupported"},
        "networkInfo": {
            "defaultNetworkCardIndex": 0,
            "networkCards": [
                {"networkCardIndex": at, "maximumNetworkInterfaces": row["enis"]} for at in cards
            ],
            "ipv4AddressesPerInterface": row["ipv4-per-eni"],
            "encryptionInTransitSupported": row["encryption-in-transit"] == "y",
            "efaInfo": {"maximumEfaInterfaces": row["efas"]} if row["efas"] != "0" else None,
        },
        "gpuInfo": {"gpus": gpus} if gpus else None,
        "neuronInfo": {"neuronDevices": neuron} if neuron else None,
        "inferenceAcceleratorInfo": {"accelerators": accelerators} if accelerators and not neuron else None,
        "placementGroupInfo": {"supportedStrategies": items(row["placement-strategies"])},
    }


@cache
def _all_types(catalog: Catalog) -> Reply:
    return response("DescribeInstanceTypes", instanceTypeSet=[_described(row) for row in catalog.types])


def describe_instance_types(account: Account, _: Query) -> Reply:
    return _all_types(account.catalog)


def _listing(action: str, name: str, rows: list[str]) -> Reply:
    """Thousands of flat rows are written by hand, which is several times faster than `response`."""
    body = "".join(f"<item>{row}</item>" for row in rows)
    return Reply(f"<{action}Response><{name}>{body}</{name}></{action}Response>".encode())


def describe_instance_type_offerings(account: Account, query: Query) -> Reply:
    by_id = query.get("LocationType") == "availability-zone-id"
    sold = dict.fromkeys(
        (it.instance_type, it.zone.id if by_id else it.zone.name) for it in account.offerings if it.available
    )
    rows = [f"<instanceType>{name}</instanceType><location>{zone}</location>" for name, zone in sold]
    return _listing("DescribeInstanceTypeOfferings", "instanceTypeOfferingSet", rows)


def describe_spot_price_history(account: Account, _: Query) -> Reply:
    account.price_lists["spot"].set()
    rows = [
        f"<instanceType>{it.instance_type}</instanceType><availabilityZone>{it.zone.name}</availabilityZone>"
        f"<spotPrice>{it.price:.6f}</spotPrice><timestamp>2026-01-01T00:00:00Z</timestamp>"
        for it in account.offerings
        if it.capacity_type == "spot" and it.published and it.available
    ]
    return _listing("DescribeSpotPriceHistory", "spotPriceHistorySet", rows)


def get_products(account: Account, request: Json) -> Json:
    """A region has one on-demand price for a type. Its regular zones give it, if they sell the type."""
    metal = any("bare metal" in term["Value"] for term in request.get("Filters", []))
    account.price_lists["metal" if metal else "shared"].set()
    prices: dict[str, float] = {}
    for it in account.offerings:
        listed = it.capacity_type == "on-demand" and it.published and ("metal" in it.instance_type) == metal
        if listed and not (it.zone.local and it.instance_type in prices):
            prices[it.instance_type] = it.price
    currency = "CNY" if account.catalog.region.startswith("cn-") else "USD"

    def product(name: str, price: float) -> str:
        terms = {
            "OnDemand": {"term": {"priceDimensions": {"hour": {"pricePerUnit": {currency: str(price)}}}}}
        }
        return json.dumps({"product": {"attributes": {"instanceType": name}}, "terms": terms})

    return {"FormatVersion": "aws_v1", "PriceList": [product(*entry) for entry in prices.items()]}
