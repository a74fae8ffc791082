"""CreateFleet: writes down the overrides, and launches the cheapest, which moto would not."""

import re
from hashlib import sha256
from itertools import count

from .account import Account, Json
from .upstream import call_ec2
from .wire import Query, Reply, error, members, response

_serial = count(1)


def create_launch_template(_: Account, query: Query) -> Reply:
    """Fleets here read only their overrides, so a template is acknowledged and not kept."""
    template = {
        "launchTemplateName": query["LaunchTemplateName"],
        "launchTemplateId": f"lt-{next(_serial):x}",
    }
    return response("CreateLaunchTemplate", launchTemplate=template)


def describe_launch_templates(_account: Account, query: Query) -> Reply:
    if "LaunchTemplateName.1" in query:
        return error("InvalidLaunchTemplateName.NotFoundException", "No such launch template.")
    return response("DescribeLaunchTemplates", launchTemplates=[])


def _overrides(account: Account, query: Query) -> list[Json]:
    zones = {subnet.id: subnet.zone.name for subnet in account.subnets}
    return [
        {
            "instanceType": query[f"{override}.InstanceType"],
            "zone": zones[query[f"{override}.SubnetId"]],
            "subnet": query[f"{override}.SubnetId"],
            "image": query.get(f"{override}.ImageId"),
            "priority": query.get(f"{override}.Priority"),
        }
        for config in members(query, "LaunchTemplateConfigs", ".Overrides.1.InstanceType")
        for override in members(query, f"{config}.Overrides", ".InstanceType")
    ]


def create_fleet(account: Account, query: Query) -> Reply:
    tags = members(query, "TagSpecification.1.Tag", ".Key")
    fleet: Json = {
        "capacityType": query["TargetCapacitySpecification.DefaultTargetCapacityType"],
        "count": int(query["TargetCapacitySpecification.TotalTargetCapacity"]),
        "tags": {query[f"{tag}.Key"]: query.get(f"{tag}.Value", "") for tag in tags},
        "overrides": _overrides(account, query),
    }
    # The same request gets the same answer, or each retry would change its NodeClaim's status.
    content = [fleet["capacityType"], fleet["tags"], sorted(map(str, fleet["overrides"]))]
    fleet["id"] = f"fleet-{sha256(repr(content).encode()).hexdigest()[:16]}"
    account.fleets.append(fleet)
    pools = account.launching_pools
    if pools is not None and fleet["tags"].get("karpenter.sh/nodepool") not in pools:
        # The caller logs this message, which ties the fleet to its NodeClaim.
        return error("OperationNotPermitted", f"Noted as <{fleet['id']}>, and not launched.")
    return _launch(account, fleet)


def _launch(account: Account, fleet: Json) -> Reply:
    kind = "spot" if fleet["capacityType"] == "spot" else "on-demand"
    prices = {
        (it.instance_type, it.zone.name): it.price
        for it in account.offerings
        if it.capacity_type == kind and it.available
    }
    ranked = [
        (float(it["priority"] or prices[key]), key, it)
        for it in fleet["overrides"]
        if (key := (it["instanceType"], it["zone"])) in prices
    ]
    if not ranked:
        errors = [{"errorCode": "InsufficientInstanceCapacity", **_chosen(it)} for it in fleet["overrides"]]
        return response("CreateFleet", fleetId=fleet["id"], errorSet=errors)
    best = min(ranked, key=lambda entry: entry[:2])[2]
    if account.launching_pools is None:
        launched = call_ec2(account.catalog.region, _run_instances(fleet, best))
        if launched.status != 200:
            return launched
        ids = re.findall("<instanceId>(.*?)</instanceId>", launched.body.decode())
    else:
        ids = [f"i-f{next(_serial):016x}" for _ in range(fleet["count"])]
    instances = {"instanceIds": ids, "instanceType": best["instanceType"], "lifecycle": kind, **_chosen(best)}
    return response("CreateFleet", fleetId=fleet["id"], fleetInstanceSet=[instances])


def _run_instances(fleet: Json, best: Json) -> Query:
    request = {
        "Action": "RunInstances",
        "ImageId": best["image"] or "ami-00",
        "InstanceType": best["instanceType"],
        "Placement.AvailabilityZone": best["zone"],
        "MinCount": str(fleet["count"]),
        "MaxCount": str(fleet["count"]),
        "TagSpecification.1.ResourceType": "instance",
    }
    for number, (key, value) in enumerate(fleet["tags"].items(), 1):
        request[f"TagSpecification.1.Tag.{number}.Key"] = key
        request[f"TagSpecification.1.Tag.{number}.Value"] = value
    return request


def _chosen(override: Json) -> Json:
    fields = {
        "instanceType": override["instanceType"],
        "availabilityZone": override["zone"],
        "subnetId": override["subnet"],
        "imageId": override["image"],
    }
    return {"launchTemplateAndOverrides": {"overrides": fields}}
