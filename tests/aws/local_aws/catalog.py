"""Reads a catalog snapshot, in the format of docs/catalog.md."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

Row = dict[str, str]
CAPACITY_TYPES = ("spot", "on-demand")


@dataclass(frozen=True)
class Zone:
    id: str
    name: str
    local: bool

    @property
    def group(self) -> str:
        """A Local Zone's name without its letter, or else the region. Price lists go by it."""
        return self.name[:-1]


@dataclass(frozen=True)
class Offering:
    instance_type: str
    zone: Zone
    capacity_type: str
    price: float
    published: bool
    available: bool = True


@dataclass(frozen=True, eq=False)
class Catalog:
    region: str
    zones: list[Zone]
    types: list[Row]
    offerings: list[Offering]

    def zone(self, name_or_id: str) -> Zone:
        for zone in self.zones:
            if name_or_id in (zone.name, zone.id):
                return zone
        raise ValueError(f"{self.region} has no zone {name_or_id}")


def items(cell: str) -> list[str]:
    return cell.split(",") if cell else []


def _tables(text: str) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {}
    rows: list[Row] = []
    header: list[str] = []
    for line in text.splitlines()[1:]:
        if not line or line.startswith("#"):
            continue
        if line.startswith("["):
            rows, header = tables.setdefault(line.strip("[]"), []), []
        elif not header:
            header = line.split("\t")
        else:
            cells = ("" if cell == "-" else cell for cell in line.split("\t"))
            rows.append(dict(zip(header, cells, strict=True)))
    return tables


@cache
def read(path: Path) -> Catalog:
    tables = _tables(path.read_text(encoding="utf-8-sig"))
    zones = [Zone(row["id"], row["name"], row["local"] == "y") for row in tables["zones"]]
    by_id = {key: zone for zone in zones for key in (zone.id, zone.id.partition("-")[2])}
    offerings = [
        Offering(row["type"], by_id[zone], kind, float(row[kind].lstrip("~?")), row[kind][0] != "?")
        for row in tables["offerings"]
        for zone in items(row["zones"])
        for kind in CAPACITY_TYPES
        if row[kind]
    ]
    return Catalog(tables["region"][0]["code"], zones, tables["types"], offerings)
