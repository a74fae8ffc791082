"""Cuts lists into pages, which moto does not."""

from collections.abc import Sequence
from typing import TypeVar

from .account import Account
from .wire import Query, Refusal, Reply, xml

T = TypeVar("T")


def page(
    account: Account, rows: Sequence[T], token: str | None, size: int | None
) -> tuple[Sequence[T], str | None]:
    """The rows from `token` on, and the next token. As in AWS, a page can be smaller than was asked."""
    if token and not token.isdecimal():
        raise Refusal("InvalidNextToken", f"The token {token} is not valid.")
    if account.recording or size is None:
        return rows, None
    start = int(token or 0)
    end = start + min(size, account.settings.get("pageSize", size))
    return rows[start:end], str(end) if end < len(rows) else None


def listing(
    account: Account, query: Query, name: str, rows: Sequence[str], most: int = 1000, usual: int | None = None
) -> Reply:
    """One page of EC2's items. `usual` is the page's size when none is asked for."""
    size = int(query["MaxResults"]) if "MaxResults" in query else usual
    if size is not None and not 5 <= size <= most and not account.recording:
        raise Refusal("InvalidParameterValue", f"MaxResults must be from 5 to {most}.")
    found, token = page(account, rows, query.get("NextToken"), size)
    items, root = "".join(f"<item>{row}</item>" for row in found), f"{query['Action']}Response"
    return Reply(f"<{root}><{name}>{items}</{name}>{xml({'nextToken': token})}</{root}>".encode())
