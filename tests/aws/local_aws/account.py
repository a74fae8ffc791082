"""What one AWS account holds: a catalog, changed by the `spec` of a Scenario, and what was made in it."""

import json
import time
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from threading import Event, Lock

from .catalog import Catalog, Offering, Zone
from .faults import Faults
from .wire import Json, Query, Reply

OWNER = "123456789012"
YUAN_PER_DOLLAR = 7


@dataclass(frozen=True)
class Subnet:
    id: str
    zone: Zone
    tags: dict[str, str]
    free_addresses: int


@dataclass(frozen=True, eq=False)
class Market:
    offerings: list[Offering]
    # Prices, published or not, by type, zone and capacity type.
    on_sale: dict[tuple[str, Zone, str], float]


@dataclass(frozen=True)
class Template:
    id: str
    name: str
    tags: dict[str, str]
    # The parameters under `LaunchTemplateData`, without that prefix.
    data: Query


@dataclass
class Instance:
    id: str
    type: str
    zone: Zone
    tags: dict[str, str]
    lifecycle: str = "on-demand"
    subnet: str = ""
    image: str = "ami-00"
    token: str = ""
    template: Query = field(default_factory=dict)
    overrides: list[Json] = field(default_factory=list)
    launched: float = field(default_factory=time.time)
    terminated: float | None = None

    @property
    def reservation(self) -> str | None:
        return reservation_of(self.template)


def reservation_of(template: Query) -> str | None:
    return template.get("CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId")


@dataclass
class Account:
    catalog: Catalog
    market: Market
    subnets: list[Subnet]
    reservations: list[Json]
    placement_groups: list[Json]
    # The body that opened the account, with later changes. README.md lists its fields.
    settings: Json
    templates: dict[str, Template] = field(default_factory=dict)
    instances: dict[str, Instance] = field(default_factory=dict)
    # For each client token, the request that first bore it and the reply.
    tokens: dict[str, tuple[Query, Reply]] = field(default_factory=dict)
    # The profiles in moto that have a role.
    managed_profiles: set[str] = field(default_factory=set)
    policies: dict[str, Json] = field(default_factory=dict)
    fleets: list[Json] = field(default_factory=list)
    calls: list[Json] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    lock: Lock = field(default_factory=Lock)
    price_lists: dict[str, Event] = field(
        default_factory=lambda: {name: Event() for name in ("spot", "shared", "metal")}
    )

    @property
    def recording(self) -> bool:
        """Whether Karpenter is being recorded, for which nothing is paged, checked or kept."""
        return self.settings.get("launchingPools") is not None

    @property
    def prices_first(self) -> bool:
        """Whether subnets wait for every price list, or Karpenter would cache its built-in prices."""
        return bool(self.settings.get("pricesFirst"))

    @property
    def partition(self) -> str:
        region = self.catalog.region
        return "aws-cn" if region.startswith("cn-") else "aws-us-gov" if "-gov-" in region else "aws"

    def room(self, reservation: Json) -> int:
        used = (it.reservation == reservation["id"] and not it.terminated for it in self.instances.values())
        return int(reservation.get("count", 1)) - sum(used)


def row_matches(row: Json, instance_type: str, zone: Zone, capacity_type: str) -> bool:
    return (
        row.get("capacityType", capacity_type) == capacity_type
        and row.get("zone", zone.id) in (zone.id, zone.name)
        and fnmatchcase(instance_type, row.get("instanceType", "*"))
    )


def _applied(row: Json, offering: Offering) -> Offering:
    if not row_matches(row, offering.instance_type, offering.zone, offering.capacity_type):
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


@lru_cache(maxsize=8)
def _market(catalog: Catalog, rows: str, rate: int) -> Market:
    offerings = catalog.offerings
    if rate != 1:
        offerings = [replace(it, price=round(it.price * rate, 6)) for it in offerings]
    for row in json.loads(rows):
        offerings = [_applied(row, offering) for offering in offerings]
    on_sale = {(it.instance_type, it.zone, it.capacity_type): it.price for it in offerings if it.available}
    return Market(offerings, on_sale)


def open_account(catalog: Catalog, settings: Json) -> Account:
    spec = settings.get("scenario", {})
    # A recording is compared with the snapshot, so it gets the snapshot's own figures.
    in_yuan = catalog.region.startswith("cn-") and settings.get("launchingPools") is None
    return Account(
        catalog,
        _market(catalog, json.dumps(spec.get("offerings", [])), YUAN_PER_DOLLAR if in_yuan else 1),
        _subnets(catalog, spec.get("subnets", [])),
        spec.get("capacityReservations", []),
        spec.get("placementGroups", []),
        settings,
    )
