"""EC2's query protocol: flat parameters in, XML out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from xml.sax.saxutils import escape

Query = Mapping[str, str]


@dataclass(frozen=True)
class Reply:
    body: bytes
    status: int = 200
    content_type: str = "text/xml"


def xml(value: object) -> str:
    """A dict becomes elements, less those that are None, and a list becomes items."""
    if isinstance(value, dict):
        return "".join(f"<{key}>{xml(inner)}</{key}>" for key, inner in value.items() if inner is not None)
    if isinstance(value, list):
        return "".join(f"<item>{xml(inner)}</item>" for inner in value)
    return str(value).lower() if isinstance(value, bool) else escape(str(value))


def response(action: str, **fields: object) -> Reply:
    return Reply(xml({f"{action}Response": fields}).encode())


def error(code: str, message: str, status: int = 400) -> Reply:
    body = {"Response": {"Errors": {"Error": {"Code": code, "Message": message}}, "RequestID": "local"}}
    return Reply(xml(body).encode(), status)


def members(query: Query, prefix: str, field: str = "") -> Iterator[str]:
    """`prefix.1`, `prefix.2` and so on, for as long as the query has that member's `field`."""
    number = 1
    while f"{prefix}.{number}{field}" in query:
        yield f"{prefix}.{number}"
        number += 1


def values(query: Query, prefix: str) -> list[str]:
    return [query[member] for member in members(query, prefix)]


def filters(query: Query) -> list[tuple[str, list[str]]]:
    found = members(query, "Filter", ".Name")
    return [(query[f"{member}.Name"], values(query, f"{member}.Value")) for member in found]


def selects(query: Query, fields: Mapping[str, str], tags: Mapping[str, str]) -> bool:
    """Whether a resource passes the filters. As in a Scenario, one without tags matches any tag."""

    def passes(name: str, wanted: list[str]) -> bool:
        if name.startswith("tag") and not tags:
            return True
        known = {**fields, **{f"tag:{key}": value for key, value in tags.items()}}
        own = list(tags) if name == "tag-key" else [known[name]] if name in known else []
        return any(fnmatchcase(value, pattern) for value in own for pattern in wanted)

    return all(passes(name, wanted) for name, wanted in filters(query))


def tag_set(tags: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"key": key, "value": value} for key, value in tags.items()]
