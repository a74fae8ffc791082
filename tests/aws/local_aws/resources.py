"""What a node class selects: subnets, security groups, images, reservations and placement groups."""

from zlib import crc32

from .account import OWNER, Account, Json
from .wire import Query, Reply, error, filters, response, selects, tag_set, values

PRICE_WAIT_SECONDS = 60


def describe_subnets(account: Account, query: Query) -> Reply:
    if account.prices_first and not all(it.wait(PRICE_WAIT_SECONDS) for it in account.price_lists.values()):
        return error("Unavailable", "No prices have been asked for.", 503)
    ids = values(query, "SubnetId")
    subnets = [
        {
            "subnetId": subnet.id,
            "vpcId": "vpc-0",
            "availabilityZone": subnet.zone.name,
            "availabilityZoneId": subnet.zone.id,
            "availableIpAddressCount": subnet.free_addresses,
            "tagSet": tag_set(subnet.tags),
        }
        for subnet in account.subnets
        if (not ids or subnet.id in ids) and selects(query, {"subnet-id": subnet.id}, subnet.tags)
    ]
    return response("DescribeSubnets", subnetSet=subnets)


def describe_security_groups(_account: Account, _query: Query) -> Reply:
    """A Scenario lists none, so one group matches every selector."""
    group = {"groupId": "sg-0", "groupName": "nodes", "vpcId": "vpc-0"}
    return response("DescribeSecurityGroups", securityGroupInfo=[group])


def get_parameter(_: Account, request: Json) -> Json:
    """Each public parameter names an image of its own, whose id starts with `a` for arm64."""
    name = request["Name"]
    image = f"ami-{'a' if 'arm64' in name else '0'}{crc32(name.encode()):016x}"
    return {"Parameter": {"Name": name, "Type": "String", "Value": image, "Version": 1}}


def describe_images(_: Account, query: Query) -> Reply:
    """Every id exists. A selector by name or tag finds one image for each architecture."""
    ids = values(query, "ImageId") or dict(filters(query)).get("image-id") or ["ami-00", "ami-a0"]
    images = [
        {
            "imageId": image,
            "name": image,
            "architecture": "arm64" if image.startswith("ami-a") else "x86_64",
            "creationDate": "2026-01-01T00:00:00.000Z",
            "imageState": "available",
        }
        for image in ids
    ]
    return response("DescribeImages", imagesSet=images)


def describe_capacity_reservations(account: Account, query: Query) -> Reply:
    ids = values(query, "CapacityReservationId")
    fields = {"state": "active", "owner-id": OWNER, "instance-match-criteria": "targeted"}
    reservations = [
        {
            "capacityReservationId": row["id"],
            "ownerId": OWNER,
            "instanceType": row["instanceType"],
            "availabilityZone": account.catalog.zone(row["zone"]).name,
            "availableInstanceCount": row.get("count", 1),
            "instanceMatchCriteria": "targeted",
            "reservationType": row.get("reservationType", "default"),
            "interruptible": row.get("interruptible", False),
            "state": "active",
            "tagSet": tag_set(row.get("tags", {})),
        }
        for row in account.reservations
        if (not ids or row["id"] in ids) and selects(query, fields, row.get("tags", {}))
    ]
    return response("DescribeCapacityReservations", capacityReservationSet=reservations)


def describe_placement_groups(account: Account, query: Query) -> Reply:
    wanted = values(query, "GroupId") + values(query, "GroupName")
    groups = [
        {
            "groupId": row.get("id") or row["name"],
            "groupName": row.get("name") or row["id"],
            "strategy": row["strategy"],
            "partitionCount": row.get("partitions"),
            "spreadLevel": "rack" if row["strategy"] == "spread" else None,
            "state": "available",
        }
        for row in account.placement_groups
        if not wanted or row.get("id") in wanted or row.get("name") in wanted
    ]
    if wanted and not groups:
        return error("InvalidPlacementGroup.Unknown", f"The placement group {wanted[0]} is unknown.")
    return response("DescribePlacementGroups", placementGroupSet=groups)


def describe_cluster(account: Account, name: str) -> Json:
    network = {"serviceIpv4Cidr": "10.100.0.0/16", "ipFamily": "ipv4"}
    cluster = {"name": name, "version": account.kubernetes_version, "endpoint": "https://127.0.0.1"}
    return {"cluster": {**cluster, "kubernetesNetworkConfig": network}}
