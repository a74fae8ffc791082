"""Instances, which can be slow to appear and slow to go, as moto's are not."""

import time
from base64 import b64decode
from itertools import count

from .account import Account, Instance
from .paging import listing
from .wire import Json, Query, Refusal, Reply, response, selector, tag_list, tag_set, values, xml

_serial = count(1)


def new_id() -> str:
    return f"i-f{next(_serial):016x}"


def state(account: Account, instance: Instance) -> str:
    if instance.terminated is None:
        return "running"
    gone = time.time() >= instance.terminated + account.settings.get("shutdownSeconds", 0)
    return "terminated" if gone else "shutting-down"


def _visible(account: Account, instance: Instance) -> bool:
    return bool(time.time() >= instance.launched + account.settings.get("visibilitySeconds", 0))


def named(account: Account, ids: list[str]) -> list[Instance]:
    """One id that is unknown, or not yet visible, fails the whole call."""
    for it in ids:
        if it not in account.instances or not _visible(account, account.instances[it]):
            raise Refusal("InvalidInstanceID.NotFound", f"The instance ID '{it}' does not exist")
    return [account.instances[it] for it in ids]


def _dns_name(account: Account, instance: Instance) -> str:
    number = int(instance.id[3:], 16)
    return (
        f"ip-10-{number >> 16}-{number >> 8 & 255}-{number & 255}.{account.catalog.region}.compute.internal"
    )


def _described(account: Account, it: Instance) -> Json:
    spot = it.lifecycle == "spot"
    return {
        "instanceId": it.id,
        "instanceType": it.type,
        "imageId": it.image,
        "instanceState": {"name": state(account, it)},
        "privateDnsName": _dns_name(account, it),
        "launchTime": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(it.launched)),
        "placement": {
            "availabilityZone": it.zone.name,
            "availabilityZoneId": it.zone.id,
            "groupId": it.template.get("Placement.GroupId"),
            "partitionNumber": it.template.get("Placement.PartitionNumber"),
        },
        "subnetId": it.subnet or None,
        "groupSet": [{"groupId": group} for group in _groups(it)],
        "instanceLifecycle": "spot" if spot else None,
        "spotInstanceRequestId": f"sir-{it.id[-8:]}" if spot else None,
        "capacityReservationId": it.reservation,
        "tagSet": tag_set(it.tags),
    }


def _groups(it: Instance) -> list[str]:
    return values(it.template, "NetworkInterface.1.SecurityGroupId") + values(it.template, "SecurityGroupId")


def summary(account: Account, it: Instance) -> Json:
    """What a test or a stand-in kubelet is told."""
    return {
        "id": it.id,
        "state": state(account, it),
        "type": it.type,
        "zone": it.zone.name,
        "zoneId": it.zone.id,
        "subnet": it.subnet,
        "lifecycle": it.lifecycle,
        "image": it.image,
        "tags": dict(it.tags),
        "clientToken": it.token,
        "userData": b64decode(it.template.get("UserData", "")).decode(errors="replace"),
        "securityGroups": _groups(it),
        "instanceProfile": it.template.get("IamInstanceProfile.Name"),
        "reservation": it.reservation,
        "privateDnsName": _dns_name(account, it),
        "overrides": it.overrides,
    }


def describe_instances(account: Account, query: Query) -> Reply:
    ids, selects = values(query, "InstanceId"), selector(query)
    if ids and "MaxResults" in query:
        raise Refusal("InvalidParameterCombination", "MaxResults cannot go with instance ids.")
    rows = [
        xml({"instancesSet": [_described(account, it)]})
        for it in named(account, ids) or account.instances.values()
        if _visible(account, it)
        and selects({"instance-id": it.id, "instance-state-name": state(account, it)}, it.tags)
    ]
    return listing(account, query, "reservationSet", rows)


def create_tags(account: Account, query: Query) -> Reply:
    tags = tag_list(query, "Tag")
    for instance in named(account, values(query, "ResourceId")):
        instance.tags.update(tags)
    return response("CreateTags", **{"return": True})


def terminate_instances(account: Account, query: Query) -> Reply:
    changes = []
    for instance in named(account, values(query, "InstanceId")):
        instance.terminated = instance.terminated or time.time()
        changes.append({"instanceId": instance.id, "currentState": {"name": state(account, instance)}})
    return response("TerminateInstances", instancesSet=changes)
