"""HTTP: reads each call, applies the fault that is due, and logs it."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from . import catalog, control, services, upstream
from .account import open_account
from .wire import Call, Json, Refusal, Reply, json_reply

SCOPE = re.compile(r"Credential=([^/]*)/\d+/([^/]*)/([^/]*)/")


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, snapshots: Path, region: str) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.snapshots = snapshots
        self.account = open_account(catalog.read(snapshots / f"{region}.txt"), {})

    def start_over(self, settings: Json) -> None:
        old = self.account
        region = settings.get("scenario", {}).get("region", old.catalog.region)
        self.account = open_account(catalog.read(self.snapshots / f"{region}.txt"), settings)
        old.faults.clear()
        upstream.reset()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that is stopped drops its connections, which is no fault."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def _control(self, body: bytes) -> Reply:
        url = urlsplit(self.path)
        try:
            fields, path = json.loads(body or "null") or {}, url.path.removeprefix("/_local/")
            if (self.command, path) == ("PUT", "account"):
                self.server.start_over(fields)
                return json_reply({})
            since = int(dict(parse_qsl(url.query)).get("since", 0))
            return json_reply(control.answer(self.server.account, self.command, path, since, fields))
        except (ValueError, KeyError, TypeError, AttributeError, OSError) as fault:
            return json_reply({"message": repr(fault)}, 400)

    def _call(self, body: bytes) -> Call:
        scope = SCOPE.search(self.headers.get("Authorization", ""))
        key, region, service = scope.groups() if scope else ("", "", "")
        if target := self.headers.get("X-Amz-Target"):
            return Call(service, target.rpartition(".")[2], key, region, {}, json.loads(body or "{}"))
        if service == "eks" and self.command == "GET" and self.path.startswith("/clusters/"):
            return Call(service, "DescribeCluster", key, region, {}, {"name": self.path.split("/")[2]})
        query = dict(parse_qsl(body.decode(errors="replace")))
        return Call(service, query.get("Action", self.path), key, region, query, {})

    def _answer(self, body: bytes) -> Reply | None:
        """None loses the reply."""
        account, call = self.server.account, self._call(body)
        if call.access_key != account.settings.get("accessKey", call.access_key):
            return Refusal("AuthFailure", "The key is of another account.", 401).reply(call.service)
        fault = account.faults.take(call)
        if fault and fault.kind == "hold-before":
            account.faults.hold(call, fault)
        code = None
        try:
            if fault and (ordered := fault.refusal(call.service)):
                raise ordered
            headers = dict(self.headers.items())
            reply = services.answer(
                account, call, lambda: upstream.forward(self.command, self.path, headers, body)
            )
        except Refusal as refusal:
            reply, code = refusal.reply(call.service), refusal.code
        who = {"accessKey": call.access_key, "region": call.region, "service": call.service}
        account.calls.append(
            {**who, "action": call.action, "dryRun": call.dry_run, "status": reply.status, "code": code}
        )
        if fault and fault.kind == "hold-after":
            account.faults.hold(call, fault)
        return None if fault and fault.kind == "lose-reply" else reply

    def _serve(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionAbortedError
        reply = self._control(body) if self.path.startswith("/_local/") else self._answer(body)
        if reply is None:
            self.close_connection = True
            return
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, format: str, *args: object) -> None:
        """One line for each request would bury the tracebacks."""
