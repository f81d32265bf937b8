"""Power for a study as it is configured. It stores nothing."""

from dataclasses import replace
from typing import TYPE_CHECKING

from trialtree.analysis.errors import InputError
from trialtree.app.runs.parameters import Changes, describe_changes, parameters_of
from trialtree.app.studies.definition import Definition, validated
from trialtree.experiments.conditions import Condition
from trialtree.experiments.plan import Json
from trialtree.experiments.planning import Arm

if TYPE_CHECKING:
    from trialtree.analysis.power import PowerCurve
    from trialtree.analysis.results import Progress


def study_power(
    definition: Definition,
    request: Json | None = None,
    *,
    changes: Changes | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> PowerCurve:
    """`request` holds fields of the paradigm's `planning.settings`."""
    from trialtree.analysis.power import power_curve

    planning = definition.experiment.planning
    if planning is None:
        raise InputError(f"the paradigm {definition.paradigm} has no power analysis")
    # A size without `effect_from` is meant to be used.
    implied = {"effect_from": "size"} if "effect" in (request or {}) else {}
    asked = validated(planning.settings, implied | (request or {}))
    parameters = parameters_of(definition, changes)
    arms = [
        Arm(
            condition.name,
            _level(condition, asked.factor),
            condition.target or 1,
            definition.condition_settings[condition.name],
            parameters[condition.name],
        )
        for condition in definition.conditions
        if not condition.paused
    ]
    if not arms:
        raise InputError("every condition is paused")
    scenario = planning.scenario(arms, asked.stated_effect, seed)
    remarks = list(scenario.remarks)
    if paused := [condition.name for condition in definition.conditions if condition.paused]:
        remarks.append(f"Left out the paused conditions {', '.join(paused)}.")
    if changed := describe_changes(definition, parameters):
        remarks.append(f"Changed parameters: {', '.join(changed)}.")
    return power_curve(
        replace(scenario, remarks=remarks),
        alpha=asked.alpha,
        power=asked.power,
        studies=asked.studies,
        max_participants=asked.max_participants,
        participants=asked.participants,
        seed=seed,
        progress=progress,
    )


def _level(condition: Condition, factor: str) -> str:
    if factor and factor not in condition.factors:
        known = f"it has {', '.join(condition.factors) or 'none'}"
        raise InputError(f"the condition {condition.name} has no factor {factor!r}; {known}")
    return condition.factors[factor] if factor else condition.name
