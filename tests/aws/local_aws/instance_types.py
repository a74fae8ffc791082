"""The catalog's types, zones and offerings, as EC2 would state them."""

from functools import cache, lru_cache

from .account import Account, Market
from .catalog import Catalog, Row, items
from .paging import listing
from .wire import Json, Query, Reply, response, xml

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


def _interfaces(row: Row) -> int:
    """Of all cards. A snapshot holds that only as what it leaves of the largest `pod-eni` allowance."""
    cards, branches = int(row["network-cards"]), int(row["pod-enis"])
    return 122 - branches if cards > 1 and branches else int(row["enis"]) * cards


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
                {
                    "networkCardIndex": at,
                    "maximumNetworkInterfaces": row["enis"],
                    "baselineBandwidthInGbps": None if at else int(row["network-mbps"] or 0) / 1000,
                }
                for at in cards
            ],
            "maximumNetworkCards": len(cards),
            "maximumNetworkInterfaces": _interfaces(row),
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
def _type_rows(catalog: Catalog) -> list[str]:
    return [xml(_described(row)) for row in catalog.types]


def describe_instance_types(account: Account, query: Query) -> Reply:
    return listing(account, query, "instanceTypeSet", _type_rows(account.catalog), most=100, usual=100)


def describe_availability_zones(account: Account, _: Query) -> Reply:
    zones = [
        {
            "zoneName": zone.name,
            "zoneId": zone.id,
            "zoneType": "local-zone" if zone.local else "availability-zone",
            "groupName": zone.group,
            "zoneState": "available",
        }
        for zone in account.catalog.zones
    ]
    return response("DescribeAvailabilityZones", availabilityZoneInfo=zones)


@lru_cache(maxsize=16)
def _offering_rows(market: Market, by_id: bool) -> list[str]:
    """Thousands of flat rows are written by hand, which is several times faster than `xml`."""
    sold = dict.fromkeys((name, zone.id if by_id else zone.name) for name, zone, _ in market.on_sale)
    return [f"<instanceType>{name}</instanceType><location>{zone}</location>" for name, zone in sold]


def describe_instance_type_offerings(account: Account, query: Query) -> Reply:
    rows = _offering_rows(account.market, query.get("LocationType") == "availability-zone-id")
    return listing(account, query, "instanceTypeOfferingSet", rows, usual=1000)
