"""Routes each call to the proxy's own answer, or on to moto."""

from collections.abc import Callable

from . import (
    fleet,
    images,
    instance_types,
    instances,
    policy,
    prices,
    profiles,
    queues,
    resources,
    templates,
)
from .account import Account
from .wire import Call, Query, Refusal, Reply, json_reply

Action = Callable[[Account, Query], Reply]

READS: dict[str, Action] = {
    "DescribeAvailabilityZones": instance_types.describe_availability_zones,
    "DescribeImages": images.describe_images,
    "DescribeInstanceTypeOfferings": instance_types.describe_instance_type_offerings,
    "DescribeInstanceTypes": instance_types.describe_instance_types,
    "DescribePlacementGroups": resources.describe_placement_groups,
    "DescribeSecurityGroups": resources.describe_security_groups,
    "DescribeSpotPriceHistory": prices.describe_spot_price_history,
    "DescribeSubnets": resources.describe_subnets,
}
# These touch what changes, so they take turns.
LOCKED: dict[str, Action] = {
    "CreateFleet": fleet.create_fleet,
    "CreateLaunchTemplate": templates.create_launch_template,
    "CreateTags": instances.create_tags,
    "DeleteLaunchTemplate": templates.delete_launch_template,
    "DescribeCapacityReservations": resources.describe_capacity_reservations,
    "DescribeInstances": instances.describe_instances,
    "DescribeLaunchTemplates": templates.describe_launch_templates,
    "TerminateInstances": instances.terminate_instances,
}


def answer(account: Account, call: Call, forward: Callable[[], Reply]) -> Reply:
    policy.enforce(account, call)
    if call.action in account.settings.get("leaveToMoto", []):
        return forward()
    if call.dry_run:
        fleet.check_dry_run(account, call.query)
        raise Refusal("DryRunOperation", "The request would have succeeded.", 412)
    match call.service, call.action:
        case "ec2", action if action in READS:
            return READS[action](account, call.query)
        case "ec2", action if action in LOCKED:
            with account.lock:
                return LOCKED[action](account, call.query)
        case "pricing", "GetProducts":
            return json_reply(prices.get_products(account, call))
        case "ssm", "GetParameter" if call.json["Name"].startswith("/aws/service/"):
            return json_reply(images.get_parameter(account, call.json["Name"]))
        case "eks", "DescribeCluster":
            return json_reply(resources.describe_cluster(account, call.json["name"]))
        case "sqs", "ReceiveMessage":
            return queues.receive(call)
        case "iam", _:
            return profiles.answer(account, call, forward)
    return forward()
