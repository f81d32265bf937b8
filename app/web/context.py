"""What a request handler can reach."""

from dataclasses import dataclass

from flask import current_app

from trialtree.app.lab import Lab
from trialtree.app.runs.writer import Writer


@dataclass(frozen=True)
class Services:
    lab: Lab
    writer: Writer


def current_lab() -> Lab:
    services: Services = current_app.extensions["trialtree"]
    return services.lab
