"""moto, which answers whatever the proxy does not. It runs in this process and opens no port."""

import os
import sys
from collections.abc import Mapping
from functools import cache
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from .wire import Query, Reply

# moto's backends are not safe to call from several threads.
_lock = Lock()


@cache
def _client() -> Any:
    os.environ.update(MOTO_EC2_LOAD_DEFAULT_AMIS="false", AWS_EC2_METADATA_DISABLED="true")
    from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
    from werkzeug.test import Client

    return Client(DomainDispatcherApplication(create_backend_app))


def forward(method: str, path: str, headers: Mapping[str, str], body: bytes) -> Reply:
    with _lock:
        reply = _client().open(path, method=method, headers=dict(headers), data=body)
        return Reply(reply.get_data(), reply.status_code, reply.content_type or "text/xml")


def call_iam(region: str, query: Query) -> Reply:
    headers = {
        # moto finds the service and the region in the signature's scope.
        "Authorization": f"AWS4-HMAC-SHA256 Credential=local/20260101/{region}/iam/aws4_request, Signature=0",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    return forward("POST", "/", headers, urlencode({"Version": "2010-05-08", **query}).encode())


def reset() -> None:
    """Empties the services that have been used. moto takes seconds to load, so it is not loaded for this."""
    with _lock:
        for service in ("ec2", "iam", "ssm"):
            if models := sys.modules.get(f"moto.{service}.models"):
                for account in getattr(models, f"{service}_backends").values():
                    account.reset()
