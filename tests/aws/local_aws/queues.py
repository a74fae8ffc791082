"""SQS, which moto answers. Its long polls would hold up every other call, so the waiting is done here."""

import json
import time

from . import upstream
from .account import Account
from .wire import Call, Json, Reply

POLL_SECONDS = 0.05


def _ask(account: Account, action: str, fields: Json) -> Json:
    answer: Json = json.loads(upstream.call_sqs(account.catalog.region, action, fields).body)
    return answer


def send(account: Account, name: str, messages: list[str]) -> None:
    """Creates the queue if need be."""
    url = _ask(account, "CreateQueue", {"QueueName": name})["QueueUrl"]
    for message in messages:
        _ask(account, "SendMessage", {"QueueUrl": url, "MessageBody": message})


def left(account: Account, name: str) -> list[str]:
    """One word for each message that is not deleted."""
    url = _ask(account, "GetQueueUrl", {"QueueName": name})["QueueUrl"]
    counts = _ask(account, "GetQueueAttributes", {"QueueUrl": url, "AttributeNames": ["All"]})["Attributes"]
    waiting, hidden = counts["ApproximateNumberOfMessages"], counts["ApproximateNumberOfMessagesNotVisible"]
    return ["waiting"] * int(waiting) + ["hidden"] * int(hidden)


def receive(call: Call) -> Reply:
    end = time.monotonic() + call.json.get("WaitTimeSeconds", 0)
    while True:
        reply = upstream.call_sqs(call.region, call.action, {**call.json, "WaitTimeSeconds": 0})
        if reply.status != 200 or json.loads(reply.body).get("Messages") or time.monotonic() >= end:
            return reply
        time.sleep(POLL_SECONDS)
