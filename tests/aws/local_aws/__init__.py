"""AWS on loopback: moto, behind a proxy that serves a catalog snapshot and a Scenario."""
