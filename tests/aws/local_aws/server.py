"""Routes each request to the proxy's own answers, or on to moto."""

import json
import sys
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from . import catalog, fleet, instance_types, resources, upstream
from .account import Account, open_account
from .wire import Query, Reply, error

EC2: dict[str, Callable[[Account, Query], Reply]] = {
    "CreateFleet": fleet.create_fleet,
    "CreateLaunchTemplate": fleet.create_launch_template,
    "DescribeCapacityReservations": resources.describe_capacity_reservations,
    "DescribeImages": resources.describe_images,
    "DescribeInstanceTypeOfferings": instance_types.describe_instance_type_offerings,
    "DescribeInstanceTypes": instance_types.describe_instance_types,
    "DescribeLaunchTemplates": fleet.describe_launch_templates,
    "DescribePlacementGroups": resources.describe_placement_groups,
    "DescribeSecurityGroups": resources.describe_security_groups,
    "DescribeSpotPriceHistory": instance_types.describe_spot_price_history,
    "DescribeSubnets": resources.describe_subnets,
}


def _json(value: object, status: int = 200) -> Reply:
    return Reply(json.dumps(value).encode(), status, "application/x-amz-json-1.1")


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, snapshots: Path, region: str) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.snapshots = snapshots
        self.account = open_account(catalog.read(snapshots / f"{region}.txt"), {})

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that is stopped drops its connections, which is no fault."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def _control(self, body: bytes) -> Reply:
        if (self.command, self.path) == ("GET", "/_local/fleets"):
            fleets = self.server.account.fleets
            return _json([fleets.pop(0) for _ in range(len(fleets))])
        if (self.command, self.path) != ("PUT", "/_local/account"):
            return _json({"message": f"There is no {self.command} {self.path}."}, 404)
        try:
            settings = json.loads(body)
            region = settings.get("scenario", {}).get("region", self.server.account.catalog.region)
            self.server.account = open_account(
                catalog.read(self.server.snapshots / f"{region}.txt"), settings
            )
        except (ValueError, KeyError, OSError) as fault:
            return _json({"message": repr(fault)}, 400)
        return _json({})

    def _answer(self, body: bytes) -> Reply:
        account, target = self.server.account, self.headers.get("X-Amz-Target", "")
        signature = self.headers.get("Authorization", "")
        if self.path.startswith("/_local/"):
            return self._control(body)
        if "/ec2/" in signature:
            query = dict(parse_qsl(body.decode()))
            if query.get("DryRun") == "true":
                return error("DryRunOperation", "The request would have succeeded.", 412)
            if action := EC2.get(query.get("Action", "")):
                return action(account, query)
        elif target.endswith(".GetProducts"):
            return _json(instance_types.get_products(account, json.loads(body)))
        elif target.endswith(".GetParameter") and json.loads(body)["Name"].startswith("/aws/service/"):
            return _json(resources.get_parameter(account, json.loads(body)))
        elif "/eks/" in signature and self.command == "GET" and self.path.startswith("/clusters/"):
            return _json(resources.describe_cluster(account, self.path.removeprefix("/clusters/")))
        return upstream.forward(self.command, self.path, dict(self.headers.items()), body)

    def _serve(self) -> None:
        reply = self._answer(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST = do_PUT = do_DELETE = _serve

    def log_message(self, format: str, *args: object) -> None:
        """One line for each request would bury the tracebacks."""
