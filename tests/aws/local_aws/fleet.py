"""CreateFleet as EC2 does it: client tokens, errors inside a success, and the cheapest override first."""

from dataclasses import dataclass
from hashlib import sha256

from . import templates
from .account import Account, Instance, Subnet, reservation_of, row_matches
from .instances import new_id
from .wire import Json, Query, Refusal, Reply, members, response, tag_specifications

BAD_PROFILE = "Invalid IAM Instance Profile name"


@dataclass(frozen=True)
class Override:
    template: str
    type: str
    subnet: Subnet
    image: str | None
    priority: str | None

    def noted(self) -> Json:
        where = {"zone": self.subnet.zone.name, "subnet": self.subnet.id}
        return {"instanceType": self.type, **where, "image": self.image, "priority": self.priority}

    def described(self) -> Json:
        fields = {
            "instanceType": self.type,
            "availabilityZone": self.subnet.zone.name,
            "subnetId": self.subnet.id,
            "imageId": self.image,
        }
        return {"launchTemplateAndOverrides": {"overrides": fields}}


def _overrides(account: Account, query: Query) -> list[Override]:
    subnets, overrides = {subnet.id: subnet for subnet in account.subnets}, []
    for config in members(query, "LaunchTemplateConfigs", ".Overrides.1.InstanceType"):
        template = query.get(f"{config}.LaunchTemplateSpecification.LaunchTemplateName", "")
        if f"{config}.LaunchTemplateSpecification.Version" not in query:
            raise Refusal("MissingParameter", "A launch template needs its version.")
        for it in members(query, f"{config}.Overrides", ".InstanceType"):
            if (subnet := subnets.get(query[f"{it}.SubnetId"])) is None:
                raise Refusal("InvalidSubnetID.NotFound", f"There is no subnet {query[f'{it}.SubnetId']}.")
            image, priority = query.get(f"{it}.ImageId"), query.get(f"{it}.Priority")
            overrides.append(Override(template, query[f"{it}.InstanceType"], subnet, image, priority))
    return overrides


def _check(account: Account, query: Query, overrides: list[Override]) -> None:
    names = {it.template for it in overrides}
    if query.get("Type") != "instant":
        raise Refusal("UnsupportedOperation", "Only instant fleets are modelled.")
    if not 0 < len(names) <= 50:
        raise Refusal("InvalidFleetConfig", "A fleet takes from 1 to 50 launch templates.")
    if len({(it.type, it.subnet.zone) for it in overrides}) < len(overrides):
        raise Refusal("InvalidFleetConfig", "Two overrides have the same type and zone.")
    if not all(float(it.priority or 0).is_integer() for it in overrides):
        raise Refusal("InvalidParameterValue", "A priority is a whole number.")
    for name in names:
        templates.find(account, name)


def _profile_fault(account: Account, template: Query) -> str | None:
    profile = template.get("IamInstanceProfile.Name")
    known = {None, *account.settings.get("instanceProfiles", ["nodes"])}
    if profile in known or (profile in account.managed_profiles and not account.settings.get("lateProfiles")):
        return None
    return f"Value ({profile}) for parameter iamInstanceProfile.name is invalid. {BAD_PROFILE}"


def check_dry_run(account: Account, query: Query) -> None:
    """What EC2 refuses even in a dry run."""
    if account.recording:
        return
    if query["Action"] == "CreateFleet":
        _check(account, query, _overrides(account, query))
    template = account.templates.get(query.get("LaunchTemplate.LaunchTemplateName", ""))
    if template and (message := _profile_fault(account, template.data)):
        raise Refusal("InvalidParameterValue", message)


def create_fleet(account: Account, query: Query) -> Reply:
    token = "" if account.recording else query.get("ClientToken", "")
    if len(token) > 64 or not token.isascii():
        raise Refusal("InvalidParameterValue", "A client token has at most 64 ASCII characters.")
    if token in account.tokens:
        first, reply = account.tokens[token]
        if first != query:
            raise Refusal("IdempotentParameterMismatch", "The client token was used with other parameters.")
        return response("CreateFleet", fleetId="fleet-0") if account.settings.get("bareRepeats") else reply
    overrides = _overrides(account, query)
    if not account.recording:
        _check(account, query, overrides)
    fleet: Json = {
        "capacityType": query["TargetCapacitySpecification.DefaultTargetCapacityType"],
        "count": int(query["TargetCapacitySpecification.TotalTargetCapacity"]),
        "tags": tag_specifications(query).get("instance", {}),
        "overrides": [it.noted() for it in overrides],
    }
    # The same request gets the same answer, or each retry would change its NodeClaim's status.
    content = [fleet["capacityType"], fleet["tags"], sorted(map(str, fleet["overrides"]))]
    fleet["id"] = f"fleet-{sha256(repr(content).encode()).hexdigest()[:16]}"
    account.fleets.append(fleet)
    if (
        account.recording
        and fleet["tags"].get("karpenter.sh/nodepool") not in account.settings["launchingPools"]
    ):
        # The caller logs this message, which ties the fleet to its NodeClaim.
        raise Refusal("OperationNotPermitted", f"Noted as <{fleet['id']}>, and not launched.")
    reply = _launch(account, fleet, overrides, token)
    if token:
        account.tokens[token] = (query, reply)
    return reply


def _obstacle(account: Account, it: Override, kind: str) -> tuple[str, str] | None:
    """The code and message with which an override fails."""
    if (it.type, it.subnet.zone, kind) not in account.market.on_sale:
        if account.recording:
            return "InsufficientInstanceCapacity", "It is not sold here."
        return (
            "InvalidFleetConfiguration",
            f"Your requested instance type ({it.type}) is not supported in your requested "
            f"Availability Zone ({it.subnet.zone.name}).",
        )
    if account.recording:
        return None
    data = account.templates[it.template].data
    if message := _profile_fault(account, data):
        return "InvalidParameterValue", message
    if "SecurityGroupId.1" in data and "NetworkInterface.1.DeviceIndex" in data:
        return "InvalidParameterCombination", "Security groups belong on the network interface."
    if kind != "spot" and "spot-instances-request" in tag_specifications(data):
        return "InvalidParameterValue", "Only a spot launch can tag its spot request."
    if not it.subnet.free_addresses:
        return "InsufficientFreeAddressesInSubnet", f"{it.subnet.id} has no free address."
    if reservation := reservation_of(data):
        rows = [row for row in account.reservations if row["id"] == reservation and account.room(row) > 0]
        return None if rows else ("ReservationCapacityExceeded", f"{reservation} is used up.")
    for row in account.settings.get("noCapacity", []):
        if (
            row_matches(row, it.type, it.subnet.zone, kind)
            and row.get("subnet", it.subnet.id) == it.subnet.id
        ):
            return row.get("code", "InsufficientInstanceCapacity"), "A test ordered this failure."
    return None


def _launch(account: Account, fleet: Json, overrides: list[Override], token: str) -> Reply:
    kind = "spot" if fleet["capacityType"] == "spot" else "on-demand"

    def rank(it: Override) -> tuple[float, str, str]:
        price = account.market.on_sale.get((it.type, it.subnet.zone, kind), float("inf"))
        return float(it.priority or price), it.type, it.subnet.zone.name

    errors: list[Json] = []
    for it in sorted(overrides, key=rank):
        if obstacle := _obstacle(account, it, kind):
            errors.append(
                {"errorCode": obstacle[0], "errorMessage": obstacle[1], "lifecycle": kind, **it.described()}
            )
            continue
        ids = [new_id() for _ in range(fleet["count"])]
        if not account.recording:
            data, tags, zone = account.templates[it.template].data, fleet["tags"], it.subnet.zone
            image = it.image or data.get("ImageId", "ami-00")
            for name in ids:
                account.instances[name] = Instance(
                    name,
                    it.type,
                    zone,
                    dict(tags),
                    kind,
                    it.subnet.id,
                    image,
                    token,
                    data,
                    fleet["overrides"],
                )
        launched = {"instanceIds": ids, "instanceType": it.type, "lifecycle": kind, **it.described()}
        errors = [] if account.recording else errors
        return response("CreateFleet", fleetId=fleet["id"], errorSet=errors, fleetInstanceSet=[launched])
    if any(BAD_PROFILE in it["errorMessage"] for it in errors):
        message = "Unable to fulfill capacity due to your request configuration."
        errors.append({"errorCode": "UnfulfillableCapacity", "errorMessage": message})
    return response("CreateFleet", fleetId=fleet["id"], errorSet=errors)
