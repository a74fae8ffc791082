"""Launch templates, with the checks that moto leaves out."""

import re
from base64 import b64decode
from itertools import count

from .account import Account, Template
from .paging import listing
from .wire import Json, Query, Refusal, Reply, response, selector, tag_set, tag_specifications, values, xml

MOST_USER_DATA = 16_384
_serial = count(1)


def find(account: Account, name: str) -> Template:
    if name not in account.templates:
        raise Refusal("InvalidLaunchTemplateName.NotFoundException", f"There is no launch template {name}.")
    return account.templates[name]


def _described(template: Template) -> Json:
    return {
        "launchTemplateName": template.name,
        "launchTemplateId": template.id,
        "tagSet": tag_set(template.tags),
    }


def create_launch_template(account: Account, query: Query) -> Reply:
    name, prefix = query["LaunchTemplateName"], "LaunchTemplateData."
    data = {key.removeprefix(prefix): value for key, value in query.items() if key.startswith(prefix)}
    template = Template(
        f"lt-{next(_serial):x}", name, tag_specifications(query).get("launch-template", {}), data
    )
    if not account.recording:
        if not re.fullmatch(r"[A-Za-z0-9()./_-]{3,128}", name):
            raise Refusal("InvalidLaunchTemplateName.MalformedException", f"The name {name} is not valid.")
        if name in account.templates:
            raise Refusal("InvalidLaunchTemplateName.AlreadyExistsException", f"The name {name} is in use.")
        if len(b64decode(data.get("UserData", ""), validate=True)) > MOST_USER_DATA:
            raise Refusal("InvalidUserData.Malformed", f"User data is limited to {MOST_USER_DATA} bytes.")
        account.templates[name] = template
    return response("CreateLaunchTemplate", launchTemplate=_described(template))


def describe_launch_templates(account: Account, query: Query) -> Reply:
    named, selects = [find(account, name) for name in values(query, "LaunchTemplateName")], selector(query)
    rows = [
        xml(_described(it))
        for it in named or account.templates.values()
        if selects({"launch-template-name": it.name}, it.tags)
    ]
    return listing(account, query, "launchTemplates", rows, most=200, usual=200)


def delete_launch_template(account: Account, query: Query) -> Reply:
    template = find(account, query.get("LaunchTemplateName", ""))
    del account.templates[template.name]
    return response("DeleteLaunchTemplate", launchTemplate=_described(template))
