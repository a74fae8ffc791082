"""Prints the endpoint's URL, and serves until standard input closes."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from threading import Thread

from .server import Server

parser = ArgumentParser(prog="local_aws", description=__doc__)
parser.add_argument("snapshots", type=Path, help="a folder with a REGION.txt for each region")
parser.add_argument("--region", default="us-east-1")
parser.add_argument("--port", type=int, default=0)
arguments = parser.parse_args()

server = Server(arguments.port, arguments.snapshots, arguments.region)
Thread(target=server.serve_forever, daemon=True).start()
print(f"http://127.0.0.1:{server.server_port}", flush=True)
sys.stdin.read()
