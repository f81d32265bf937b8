"""`--set` and `--list`, for the parameters of simulated participants."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from trialtree.analysis.errors import InputError

if TYPE_CHECKING:
    from trialtree.app.runs.parameters import Changes
    from trialtree.app.studies.definition import Definition

set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="[CONDITION:]NAME=VALUE",
    help="Change a parameter of the simulated participants, in one condition or in all.",
)
list_option = click.option(
    "--list", "listing", is_flag=True, help="Only list the parameters, with their values and help."
)


def read_changes(definition: Definition, assignments: Iterable[str]) -> Changes:
    """A change to one condition outranks a change to all, wherever it stands."""
    from difflib import get_close_matches

    from trialtree.app.runs.parameters import flattened, parameters_of
    from trialtree.app.studies.differences import nested
    from trialtree.experiments.conditions import merged

    names = {
        condition: flattened(parameters.model_dump())
        for condition, parameters in parameters_of(definition).items()
    }
    known = set[str]().union(*names.values())
    changes: dict[str, dict[str, object]] = {}
    for assignment in sorted(assignments, key=lambda text: ":" in text.partition("=")[0]):
        target, equals, value = assignment.partition("=")
        condition, _, name = (part.strip() for part in target.rpartition(":"))
        if not equals or not name:
            raise InputError(f"--set {assignment}: write NAME=VALUE or CONDITION:NAME=VALUE")
        if name not in known:
            near = "".join(f" Did you mean {n}?" for n in get_close_matches(name, known, 1))
            raise InputError(f"there is no parameter {name!r}; --list shows them all.{near}")
        change = nested({tuple(name.split(".")): value.strip()})
        for one in [condition] if condition else [c for c, own in names.items() if name in own]:
            changes[one] = merged(changes.get(one, {}), change)
    return changes


def print_parameters(definition: Definition, changes: Changes) -> None:
    from trialtree.app.runs.parameters import flattened, parameters_of
    from trialtree.app.studies.declarations import declared

    parameters = parameters_of(definition, changes)
    if not parameters:
        click.echo("This paradigm's simulated participants answer at random.")
        return
    values = {name: flattened(one.model_dump()) for name, one in parameters.items()}
    # Conditions can differ in which parameters they have.
    kinds = [declared(type(one)) for one in parameters.values()]
    for place, setting in dict(member for kind in kinds for member in kind.members()).items():
        name = ".".join(map(str, place))
        if setting.kind == "group":
            click.echo(f"\n[{name}] {setting.help}")
            continue
        found = {condition: own[name] for condition, own in values.items() if name in own}
        shown = ", ".join(f"{value} ({condition})" for condition, value in found.items())
        if len(set(found.values())) == 1:
            shown = str(next(iter(found.values())))
        click.echo(f"{name} = {shown}")
        click.echo(click.wrap_text(setting.help, 100, "    ", "    "))
