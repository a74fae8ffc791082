"""What a node class selects: subnets, security groups, reservations and placement groups."""

from .account import OWNER, Account
from .paging import listing
from .wire import Json, Query, Refusal, Reply, response, selector, tag_set, values, xml

PRICE_WAIT_SECONDS = 60


def describe_subnets(account: Account, query: Query) -> Reply:
    if account.prices_first and not all(it.wait(PRICE_WAIT_SECONDS) for it in account.price_lists.values()):
        raise Refusal("Unavailable", "No prices have been asked for.", 503)
    ids, selects = values(query, "SubnetId"), selector(query, untagged_match=True)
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
        if (not ids or subnet.id in ids) and selects({"subnet-id": subnet.id}, subnet.tags)
    ]
    return listing(account, query, "subnetSet", [xml(it) for it in subnets])


def describe_security_groups(account: Account, query: Query) -> Reply:
    """Unless the account lists groups, one matches every selector."""
    selects, stated = selector(query), account.settings.get("securityGroups")
    groups = [
        {"groupId": row["id"], "groupName": row["name"], "vpcId": "vpc-0"}
        for row in stated or [{"id": "sg-0", "name": "nodes"}]
        if not stated or selects({"group-id": row["id"], "group-name": row["name"]}, row.get("tags", {}))
    ]
    return listing(account, query, "securityGroupInfo", [xml(it) for it in groups])


def describe_capacity_reservations(account: Account, query: Query) -> Reply:
    ids, selects = values(query, "CapacityReservationId"), selector(query, untagged_match=True)
    fields = {"state": "active", "owner-id": OWNER, "instance-match-criteria": "targeted"}
    if not account.recording and set(ids) - {row["id"] for row in account.reservations}:
        raise Refusal("InvalidCapacityReservationId.NotFound", f"One of {ids} does not exist.")
    reservations = [
        {
            "capacityReservationId": row["id"],
            "ownerId": OWNER,
            "instanceType": row["instanceType"],
            "availabilityZone": account.catalog.zone(row["zone"]).name,
            "availableInstanceCount": account.room(row),
            "instanceMatchCriteria": "targeted",
            "reservationType": row.get("reservationType", "default"),
            "interruptible": row.get("interruptible", False),
            "endDate": None if account.recording else row.get("endTime"),
            "state": "active",
            "tagSet": tag_set(row.get("tags", {})),
        }
        for row in account.reservations
        if (not ids or row["id"] in ids) and selects(fields, row.get("tags", {}))
    ]
    return listing(account, query, "capacityReservationSet", [xml(it) for it in reservations])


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
        raise Refusal("InvalidPlacementGroup.Unknown", f"The placement group {wanted[0]} is unknown.")
    return response("DescribePlacementGroups", placementGroupSet=groups)


def describe_cluster(account: Account, name: str) -> Json:
    network = {"serviceIpv4Cidr": "10.100.0.0/16", "ipFamily": "ipv4"}
    cluster = {
        "name": name,
        "version": account.settings.get("kubernetesVersion", "1.34"),
        "endpoint": "https://127.0.0.1",
        "certificateAuthority": {"data": "bG9jYWw="},
        "kubernetesNetworkConfig": network,
    }
    return {"cluster": cluster}
