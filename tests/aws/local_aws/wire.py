"""AWS's protocols. EC2 and IAM take flat parameters and answer in XML; the others speak JSON."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any
from xml.sax.saxutils import escape

Json = dict[str, Any]
Query = Mapping[str, str]


@dataclass(frozen=True)
class Reply:
    body: bytes
    status: int = 200
    content_type: str = "text/xml"


@dataclass(frozen=True)
class Call:
    """A request of any service. `query` holds flat parameters, and `json` a JSON body."""

    service: str
    action: str
    access_key: str
    region: str
    query: Query
    json: Json

    @property
    def dry_run(self) -> bool:
        return self.query.get("DryRun") == "true"


class Refusal(Exception):
    """An error of the whole call."""

    def __init__(self, code: str, message: str, status: int = 400) -> None:
        self.code, self.message, self.status = code, message, status

    def reply(self, service: str) -> Reply:
        fault = {"Code": self.code, "Message": self.message}
        if service == "ec2":
            body = xml({"Response": {"Errors": {"Error": fault}, "RequestID": "local"}})
        elif service == "iam":
            body = xml({"ErrorResponse": {"Error": fault}})
        else:
            return json_reply({"__type": self.code, "message": self.message}, self.status)
        return Reply(body.encode(), self.status)


def json_reply(value: object, status: int = 200) -> Reply:
    return Reply(json.dumps(value).encode(), status, "application/x-amz-json-1.1")


def xml(value: object) -> str:
    """A dict becomes elements, less those that are None, and a list becomes items."""
    if isinstance(value, dict):
        return "".join(f"<{key}>{xml(inner)}</{key}>" for key, inner in value.items() if inner is not None)
    if isinstance(value, list):
        return "".join(f"<item>{xml(inner)}</item>" for inner in value)
    return str(value).lower() if isinstance(value, bool) else escape(str(value))


def response(action: str, **fields: object) -> Reply:
    return Reply(xml({f"{action}Response": fields}).encode())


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
    pairs = [(query[f"{member}.Name"], values(query, f"{member}.Value")) for member in found]
    if len(pairs) > 50 or sum(len(wanted) for _, wanted in pairs) > 200:
        raise Refusal("FilterLimitExceeded", "A call takes 50 filters and 200 values.")
    return pairs


def selector(query: Query, untagged_match: bool = False) -> Callable[[Query, Query], bool]:
    """Tests a resource's fields and tags against the filters. In a Scenario, no tags match any tag."""
    wanted_values = filters(query)

    def passes(name: str, wanted: list[str], fields: Query, tags: Query) -> bool:
        if name.startswith("tag") and untagged_match and not tags:
            return True
        if name == "tag-key":
            own = list(tags)
        else:
            known, key = (tags, name[4:]) if name.startswith("tag:") else (fields, name)
            own = [known[key]] if key in known else []
        return any(fnmatchcase(value, pattern) for value in own for pattern in wanted)

    return lambda fields, tags: all(passes(name, wanted, fields, tags) for name, wanted in wanted_values)


def tag_set(tags: Query) -> list[dict[str, str]]:
    return [{"key": key, "value": value} for key, value in tags.items()]


def tag_list(query: Query, prefix: str) -> dict[str, str]:
    tags = {query[f"{tag}.Key"]: query.get(f"{tag}.Value", "") for tag in members(query, prefix, ".Key")}
    if len(tags) > 50:
        raise Refusal("TagLimitExceeded", "A resource takes 50 tags.")
    for key, value in tags.items():
        if not 0 < len(key) <= 127 or len(value) > 256 or key.startswith("aws:"):
            raise Refusal("InvalidParameterValue", f"The tag {key} is not valid.")
    return tags


def tag_specifications(query: Query, prefix: str = "TagSpecification") -> dict[str, dict[str, str]]:
    """The tags for each type of resource."""
    found = members(query, prefix, ".ResourceType")
    return {query[f"{member}.ResourceType"]: tag_list(query, f"{member}.Tag") for member in found}
