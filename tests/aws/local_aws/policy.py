"""Holds calls to an IAM policy: its actions, resources and conditions. Only `Allow` is modelled."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from . import profiles
from .account import OWNER, Account, reservation_of
from .wire import Call, Json, Query, Refusal, members, tag_list, tag_specifications, values

Context = dict[str, list[str]]
# An action, the ARN that it acts on, and the condition keys that AWS would supply.
Need = tuple[str, str, Context]
DENIALS = {"ec2": "UnauthorizedOperation", "iam": "AccessDenied"}


def _requested(tags: Query) -> Context:
    return {"aws:TagKeys": list(tags), **{f"aws:RequestTag/{key}": [value] for key, value in tags.items()}}


def _held(tags: Query) -> Context:
    return {f"aws:ResourceTag/{key}": [value] for key, value in tags.items()}


def _arn(account: Account, service: str, resource: str) -> str:
    region = "" if service == "iam" else account.catalog.region
    public = resource.startswith(("image/", "snapshot/", "parameter/aws/"))
    return f"arn:{account.partition}:{service}:{region}:{'' if public else OWNER}:{resource}"


def _passing(account: Account, role: str) -> Need:
    service = "ec2.amazonaws.com.cn" if account.partition == "aws-cn" else "ec2.amazonaws.com"
    return "iam:PassRole", _arn(account, "iam", f"role/{role}"), {"iam:PassedToService": [service]}


def _creating(account: Account, action: str, kind: str, tags: Query) -> Iterator[Need]:
    arn = _arn(account, "ec2", f"{kind}/*")
    yield f"ec2:{action}", arn, _requested(tags)
    if tags:
        yield "ec2:CreateTags", arn, {**_requested(tags), "ec2:CreateAction": [action]}


def _launching(account: Account, call: Call) -> Iterator[Need]:
    """An instant fleet also runs its instances with the caller's rights."""
    query, tags = call.query, tag_specifications(call.query)
    configs = members(query, "LaunchTemplateConfigs", ".LaunchTemplateSpecification.LaunchTemplateName")
    names = [query[f"{it}.LaunchTemplateSpecification.LaunchTemplateName"] for it in configs]
    if call.action == "CreateFleet":
        yield from _creating(account, call.action, "fleet", tags.get("fleet", {}))
    for name in names or [query.get("LaunchTemplate.LaunchTemplateName", "")]:
        if (template := account.templates.get(name)) is None:
            continue
        data, own = template.data, {**tag_specifications(template.data), **tags}
        spot = query.get("TargetCapacitySpecification.DefaultTargetCapacityType") == "spot"
        used = ["image/ami", "subnet/subnet", "security-group/sg"]
        used += ["capacity-reservation/cr"] if reservation_of(data) else []
        used += ["placement-group/pg"] if "Placement.GroupId" in data else []
        used += ["snapshot/snap"] if any(key.endswith(".SnapshotId") for key in data) else []
        for action in {call.action, "RunInstances"}:
            yield (
                f"ec2:{action}",
                _arn(account, "ec2", f"launch-template/{template.id}"),
                _held(template.tags),
            )
            yield from ((f"ec2:{action}", _arn(account, "ec2", it), {}) for it in used)
            for kind in ["instance", "volume", "network-interface"] + ["spot-instances-request"] * spot:
                yield from _creating(account, action, kind, own.get(kind, {}))


def _needs(account: Account, call: Call) -> Iterator[Need]:
    action, query = f"{call.service}:{call.action}", call.query
    if call.action in ("CreateFleet", "RunInstances"):
        yield from _launching(account, call)
    elif call.action == "CreateLaunchTemplate":
        tags = tag_specifications(query).get("launch-template", {})
        yield from _creating(account, call.action, "launch-template", tags)
    elif call.action == "DeleteLaunchTemplate":
        if template := account.templates.get(query.get("LaunchTemplateName", "")):
            yield action, _arn(account, "ec2", f"launch-template/{template.id}"), _held(template.tags)
    elif call.action in ("CreateTags", "TerminateInstances"):
        for name in values(query, "ResourceId") + values(query, "InstanceId"):
            if instance := account.instances.get(name):
                context = {**_held(instance.tags), **_requested(tag_list(query, "Tag"))}
                yield action, _arn(account, "ec2", f"instance/{name}"), context
    elif "InstanceProfileName" in query:
        arn = _arn(account, "iam", f"instance-profile{profiles.path_of(call)}{query['InstanceProfileName']}")
        yield action, arn, {}
        if "Tags.member.1.Key" in query:
            yield "iam:TagInstanceProfile", arn, {}
        if call.action == "AddRoleToInstanceProfile":
            yield _passing(account, query["RoleName"])
    elif call.action == "GetParameter":
        yield action, _arn(account, "ssm", f"parameter/{call.json['Name'].lstrip('/')}"), {}
    elif call.service == "sqs":
        name = call.json.get("QueueName") or call.json["QueueUrl"].rpartition("/")[2]
        yield action, _arn(account, "sqs", name), {}
    elif call.action == "DescribeCluster":
        yield action, _arn(account, "eks", f"cluster/{call.json['name']}"), {}
    else:
        yield action, "*", {}


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _holds(operator: str, given: list[str], wanted: list[str]) -> bool:
    if operator == "StringEquals":
        return any(it in wanted for it in given)
    if operator == "ForAllValues:StringEquals":
        return all(it in wanted for it in given)
    if operator == "Null":
        return wanted == ["false" if given else "true"]
    raise ValueError(f"the condition operator {operator} is not modelled")


def _allows(statement: Json, need: Need) -> bool:
    action, arn, context = need
    return (
        statement["Effect"] == "Allow"
        and any(fnmatchcase(action, it) for it in _listed(statement["Action"]))
        and any(fnmatchcase(arn, it) for it in _listed(statement["Resource"]))
        and all(
            _holds(operator, context.get(key, []), _listed(wanted))
            for operator, tests in statement.get("Condition", {}).items()
            for key, wanted in tests.items()
        )
    )


def enforce(account: Account, call: Call) -> None:
    policy = account.policies.get(call.access_key) or account.settings.get("policy")
    if policy is None:
        return
    for need in _needs(account, call):
        if not any(_allows(statement, need) for statement in policy["Statement"]):
            code = DENIALS.get(call.service, "AccessDeniedException")
            raise Refusal(code, f"The caller is not authorized to perform {need[0]} on {need[1]}.", 403)
