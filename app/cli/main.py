"""The command group, and the one place where bad input becomes exit status 2."""

import atexit
import gc
import pkgutil
from typing import Any

import click

from trialtree.analysis.errors import InputError
from trialtree.app.cli.lab_option import data_option

# Each command lives under its own name in the module given here.
COMMAND_MODULES = {
    "account": "account",
    "anova": "anova",
    "backup": "backup",
    "contingency": "contingency",
    "export": "export",
    "glmm": "glmm",
    "mpt": "mpt",
    "power": "power",
    "presets": "study",
    "qods": "qods",
    "report": "report",
    "restore": "backup",
    "serve": "serve",
    "simulate": "simulate",
    "study": "study",
}


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMAND_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMAND_MODULES:
            return None
        module = f"trialtree.app.cli.{COMMAND_MODULES[cmd_name]}"
        command: click.Command = pkgutil.resolve_name(f"{module}:{cmd_name}")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise Refusal(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="trialtree")
@data_option
def trialtree() -> None:
    """Run behavioural experiments in the browser and fit their models."""
    # The libraries' objects live as long as the process. Searching them for garbage, again and
    # again as they load and once more at the end, would take a third of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
