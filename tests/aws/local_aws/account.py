"""What one AWS account holds: a catalog, changed by the `spec` of a Scenario."""

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from threading import Event
from typing import Any

from .catalog import Catalog, Offering, Zone

Json = dict[str, Any]
OWNER = "123456789012"


@dataclass(frozen=True)
class Subnet:
    id: str
    zone: Zone
    tags: dict[str, str]
    free_addresses: int


@dataclass
class Account:
    catalog: Catalog
    offerings: list[Offering]
    subnets: list[Subnet]
    reservations: list[Json]
    placement_groups: list[Json]
    # With None, every fleet launches into moto, which does not know the newest regions. With a list,
    # fleets of these NodePools get instance ids and no more, and the others are refused.
    launching_pools: list[str] | None
    # With this, subnets are described only once every price list has been asked for. Karpenter would
    # otherwise cache offerings at its built-in prices.
    prices_first: bool
    kubernetes_version: str
    fleets: list[Json] = field(default_factory=list)
    price_lists: dict[str, Event] = field(
        default_factory=lambda: {name: Event() for name in ("spot", "shared", "metal")}
    )


def _applied(row: Json, offering: Offering) -> Offering:
    if (
        row.get("capacityType", offering.capacity_type) != offering.capacity_type
        or row.get("zone", offering.zone.id) not in (offering.zone.id, offering.zone.name)
        or not fnmatchcase(offering.instance_type, row.get("instanceType", "*"))
    ):
        return offering
    offering = replace(offering, available=row.get("available", offering.available))
    if row.get("price") == "unpublished":
        return replace(offering, published=False)
    return replace(offering, price=float(row["price"]), published=True) if "price" in row else offering


def _subnets(catalog: Catalog, stated: list[Json]) -> list[Subnet]:
    rows = stated or [{"zone": zone.name} for zone in catalog.zones if not zone.local]
    subnets = []
    for number, row in enumerate(rows):
        zone = catalog.zone(row.get("zone") or row["zoneID"])
        if row.get("zoneID", zone.id) != zone.id:
            raise ValueError(f"{zone.name} is {zone.id} in the snapshot, and zones cannot be renamed")
        subnet_id = row.get("id", f"subnet-{number:017x}")
        subnets.append(Subnet(subnet_id, zone, row.get("tags", {}), row.get("freeAddresses", 4000)))
    return subnets


def open_account(catalog: Catalog, settings: Json) -> Account:
    spec = settings.get("scenario", {})
    offerings = catalog.offerings
    for row in spec.get("offerings", []):
        offerings = [_applied(row, offering) for offering in offerings]
    return Account(
        catalog,
        offerings,
        _subnets(catalog, spec.get("subnets", [])),
        spec.get("capacityReservations", []),
        spec.get("placementGroups", []),
        settings.get("launchingPools"),
        settings.get("pricesFirst", False),
        settings.get("kubernetesVersion", "1.34"),
    )
