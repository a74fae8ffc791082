"""Spot prices from EC2, and on-demand prices from the Pricing service, which moto lacks."""

import json
from functools import lru_cache

from .account import Account, Market
from .paging import listing, page
from .wire import Call, Json, Query, Refusal, Reply

ENDPOINTS = {"aws": ["us-east-1", "eu-central-1", "ap-south-1"], "aws-cn": ["cn-northwest-1"]}


@lru_cache(maxsize=8)
def _spot_rows(market: Market) -> list[str]:
    return [
        f"<instanceType>{it.instance_type}</instanceType><availabilityZone>{it.zone.name}</availabilityZone>"
        f"<spotPrice>{it.price:.6f}</spotPrice><timestamp>2026-01-01T00:00:00Z</timestamp>"
        for it in market.offerings
        if it.capacity_type == "spot" and it.published and it.available
    ]


def describe_spot_price_history(account: Account, query: Query) -> Reply:
    account.price_lists["spot"].set()
    return listing(account, query, "spotPriceHistorySet", _spot_rows(account.market), most=2000, usual=1000)


@lru_cache(maxsize=128)
def _products(market: Market, region: str, location: str, metal: bool) -> list[str]:
    """A location has one price for a type. A region's comes from a Local Zone only if no other sells it."""
    prices: dict[str, float] = {}
    for it in market.offerings:
        listed = it.capacity_type == "on-demand" and it.published and ("metal" in it.instance_type) == metal
        if listed and (it.zone.group == location or (location == region and it.instance_type not in prices)):
            prices[it.instance_type] = it.price
    currency = "CNY" if region.startswith("cn-") else "USD"

    def product(name: str, price: float) -> str:
        hour = {"unit": "Hrs", "pricePerUnit": {currency: f"{price:.10f}"}}
        terms = {"OnDemand": {"term": {"priceDimensions": {"hour": hour}}}}
        return json.dumps({"product": {"attributes": {"instanceType": name}}, "terms": terms})

    return [product(*entry) for entry in prices.items()]


def get_products(account: Account, call: Call) -> Json:
    size, region = call.json.get("MaxResults", 100), account.catalog.region
    if not account.recording and call.region not in ENDPOINTS.get(account.partition, []):
        raise Refusal(
            "UnrecognizedClientException", f"No Pricing service in {call.region} knows this account."
        )
    if not 1 <= size <= 100:
        raise Refusal("InvalidParameterException", "MaxResults must be from 1 to 100.")
    terms = {term["Field"]: term["Value"] for term in call.json.get("Filters", [])}
    metal = "bare metal" in terms.get("productFamily", "")
    account.price_lists["metal" if metal else "shared"].set()
    products = _products(account.market, region, terms.get("regionCode", region), metal)
    found, token = page(account, products, call.json.get("NextToken"), size)
    return {"FormatVersion": "aws_v1", "PriceList": found, **({"NextToken": token} if token else {})}
