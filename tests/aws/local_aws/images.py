"""Images, and the public SSM parameters that name them, which moto lacks."""

import re
from zlib import crc32

from .account import OWNER, Account
from .paging import listing
from .wire import Json, Query, Refusal, Reply, filters, selector, values, xml

PARAMETERS = re.compile(
    r"""/aws/service/(
      eks/optimized-ami/(?P<k>1\.\d+)/amazon-linux-2023/(?P<arch>x86_64|arm64(?!/neuron))
        /(?P<kind>standard|nvidia|neuron)/(recommended|amazon-eks-node-al2023-(?P=arch)-(?P=kind)-(?P=k)-v\d{8})
    | eks/optimized-ami/(?P<old>1\.(2\d|3[0-2]))/amazon-linux-2(?P<sort>|-arm64|-gpu)
        /(recommended|amazon-eks(?P=sort)-node-(?P=old)-v\d{8})
    | bottlerocket/aws-k8s-1\.\d+(-nvidia)?/(x86_64|arm64)/(latest|\d+\.\d+\.\d+)
    | ami-windows-latest/Windows_Server-(2019|2022|2025)-English-Core-EKS_Optimized-1\.\d+
    )/image_id""",
    re.VERBOSE,
)


def get_parameter(account: Account, name: str) -> Json:
    """Each public parameter names an image of its own, whose id starts with `a` for arm64."""
    if not account.recording and not PARAMETERS.fullmatch(name):
        raise Refusal("ParameterNotFound", f"There is no parameter {name}.")
    image = f"ami-{'a' if 'arm64' in name else '0'}{crc32(name.encode()):016x}"
    return {"Parameter": {"Name": name, "Type": "String", "Value": image, "Version": 1}}


def describe_images(account: Account, query: Query) -> Reply:
    """Unless the account lists images, every id exists, and a name or tag finds one per architecture."""
    ids = values(query, "ImageId") or dict(filters(query)).get("image-id") or ["ami-00", "ami-a0"]
    rows: list[Json] = [{"id": image} for image in ids]
    if stated := account.settings.get("images"):
        selects, owners = selector(query), [OWNER if it == "self" else it for it in values(query, "Owner")]
        rows = [
            row
            for row in stated
            if selects(
                {"image-id": row["id"], "name": row["name"], "state": "available"}, row.get("tags", {})
            )
            and (not owners or row.get("owner", OWNER) in owners)
            and ("deprecated" not in row or query.get("IncludeDeprecated") == "true")
        ]
    images = [
        {
            "imageId": row["id"],
            "name": row.get("name", row["id"]),
            "architecture": "arm64" if row["id"].startswith("ami-a") else "x86_64",
            "creationDate": row.get("created", "2026-01-01T00:00:00.000Z"),
            "deprecationTime": row.get("deprecated"),
            "imageState": "available",
        }
        for row in rows
    ]
    return listing(account, query, "imagesSet", [xml(it) for it in images])
