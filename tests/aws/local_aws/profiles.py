"""Instance profiles are moto's. This gives them roles to take, and pages and filters their list."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import fromstring, tostring

from . import upstream
from .account import Account
from .paging import page
from .wire import Call, Refusal, Reply, xml


def answer(account: Account, call: Call, forward: Callable[[], Reply]) -> Reply:
    query, name = call.query, call.query.get("InstanceProfileName", "")
    if call.action == "AddRoleToInstanceProfile":
        role = query["RoleName"]
        if role not in account.settings.get("roles", [role]):
            raise Refusal("NoSuchEntity", f"The role with name {role} cannot be found.", 404)
        upstream.call_iam(
            call.region, {"Action": "CreateRole", "RoleName": role, "AssumeRolePolicyDocument": "{}"}
        )
    if call.action == "ListInstanceProfiles":
        return _listed(
            account, call, upstream.call_iam(call.region, {"Action": call.action, "MaxItems": "1000"})
        )
    reply = forward()
    if reply.status != 200:
        return reply
    if call.action == "AddRoleToInstanceProfile":
        account.managed_profiles.add(name)
    elif call.action == "RemoveRoleFromInstanceProfile":
        account.managed_profiles.discard(name)
    return reply


def _listed(account: Account, call: Call, whole: Reply) -> Reply:
    root = fromstring(re.sub(rb' xmlns="[^"]*"', b"", whole.body))
    rows = [
        tostring(it, encoding="unicode")
        for it in root.iterfind("./ListInstanceProfilesResult/InstanceProfiles/member")
        if it.findtext("Path", "/").startswith(call.query.get("PathPrefix", "/"))
    ]
    found, marker = page(account, rows, call.query.get("Marker"), int(call.query.get("MaxItems", 100)))
    more = xml({"IsTruncated": marker is not None, "Marker": marker})
    result = f"<ListInstanceProfilesResult><InstanceProfiles>{''.join(found)}</InstanceProfiles>{more}"
    return Reply(
        f"<ListInstanceProfilesResponse>{result}</ListInstanceProfilesResult></ListInstanceProfilesResponse>".encode()
    )


def path_of(call: Call) -> str:
    """The path of the profile that a call names, which is part of its ARN."""
    if "Path" in call.query:
        return call.query["Path"]
    query = {"Action": "GetInstanceProfile", "InstanceProfileName": call.query["InstanceProfileName"]}
    root = fromstring(upstream.call_iam(call.region, query).body)
    return root.findtext("./{*}GetInstanceProfileResult/{*}InstanceProfile/{*}Path", "/")
