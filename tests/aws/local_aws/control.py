"""The requests under `/_local/`, with which a test steers the account and looks into it."""

import time

from . import instances, queues
from .account import Account, Instance
from .faults import Fault
from .wire import Json


def _plant(account: Account, row: Json) -> Json:
    instance = Instance(
        instances.new_id(), row["type"], account.catalog.zone(row["zone"]), row.get("tags", {})
    )
    instance.launched -= row.get("ageSeconds", 0)
    account.instances[instance.id] = instance
    return {"id": instance.id}


def answer(account: Account, method: str, path: str, since: int, body: Json) -> object:
    with account.lock:
        match method, *path.split("/"):
            case "GET", "fleets":
                fleets, account.fleets = account.fleets, []
                return fleets
            case "GET", "calls":
                return account.calls[since:]
            case "GET", "templates":
                return [vars(it) for it in account.templates.values()]
            case "GET", "instances":
                return [instances.summary(account, it) for it in list(account.instances.values())[since:]]
            case "POST", "instances":
                return _plant(account, body)
            case "DELETE", "instances", name:
                account.instances[name].terminated = time.time()
            case "POST", "queues", name:
                queues.send(account, name, body.get("messages", []))
            case "GET", "queues", name:
                return queues.left(account, name)
            case "PATCH", "settings":
                account.settings.update(body)
            case "PUT", "policy":
                account.policies[body["accessKey"]] = body["policy"]
            case "POST", "faults":
                account.faults.add(Fault(**body))
            case "DELETE", "faults":
                account.faults.clear()
            case "GET", "holds":
                return account.faults.held()
            case "DELETE", "holds":
                account.faults.release()
            case _:
                raise ValueError(f"there is no {method} /_local/{path}")
    return {}
