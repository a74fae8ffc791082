"""moto, which answers whatever the proxy does not. It runs in this process and opens no port."""

import json
import os
import sys
from collections.abc import Mapping
from functools import cache
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from .wire import Json, Query, Reply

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


def _signed(service: str, region: str) -> Query:
    """moto finds the service and the region in the signature's scope."""
    scope = f"local/20260101/{region}/{service}/aws4_request"
    return {"Authorization": f"AWS4-HMAC-SHA256 Credential={scope}, Signature=0"}


def call_sqs(region: str, action: str, fields: Json) -> Reply:
    headers = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": f"AmazonSQS.{action}"}
    return forward("POST", "/", {**_signed("sqs", region), **headers}, json.dumps(fields).encode())


def call_iam(region: str, query: Query) -> Reply:
    headers = {**_signed("iam", region), "Content-Type": "application/x-www-form-urlencoded"}
    return forward("POST", "/", headers, urlencode({"Version": "2010-05-08", **query}).encode())


def reset() -> None:
    """Empties the services that have been used. moto takes seconds to load, so it is not loaded for this."""
    with _lock:
        for service in ("ec2", "iam", "sqs", "ssm"):
            if models := sys.modules.get(f"moto.{service}.models"):
                for account in getattr(models, f"{service}_backends").values():
                    account.reset()
