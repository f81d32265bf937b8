"""The Method section, from the settings that ran."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import pandas as pd
from babel import Locale, UnknownLocaleError
from markupsafe import Markup

from trialtree.analysis.report import apa
from trialtree.analysis.report.parts import Caution, Part
from trialtree.analysis.report.tables import CONDITION, Table, text
from trialtree.experiments.procedure import StudySettings
from trialtree.experiments.questions import Question
from trialtree.experiments.report.study import Contents, Export, Match, ReportedStudy, differences

_LONGEST_VALUE = 200
_MOST_NAMES = 8


def method(study: ReportedStudy[Any], contents: Contents) -> Iterator[Part]:
    designs = study.designs
    opening = _shared({label: _setting(one) for label, one in designs.items()})
    yield apa.rich("{} {}", _assignment(study), opening)
    procedures = {
        label: contents.procedure(one, study.texts(label)) for label, one in designs.items()
    }
    for paragraphs in zip(*procedures.values(), strict=True):
        if paragraph := _shared(dict(zip(procedures, paragraphs, strict=True))):
            yield paragraph
    yield from contents.method


def varied_settings(study: ReportedStudy[Any]) -> Iterator[Table]:
    designs = study.designs
    if varied := differences(list(designs.values())):
        rows = [
            {"setting": name, "value": _shown(value), "condition": ", ".join(labels)}
            for name, values in varied.items()
            for value, labels in _grouped(dict(zip(designs, map(_worded, values), strict=True)))
        ]
        yield Table(
            "Every Setting in Which the Conditions Differ",
            pd.DataFrame(rows),
            [text("Setting", "setting"), CONDITION, text("Value", "value")],
            [
                "All settings are in the export’s materials/conditions.json.",
                "Texts are given as they stand in the settings, before translation."
                * any(one.language != "en" or bool(one.catalogue) for one in designs.values()),
            ],
        )


def comparability(match: Match, experiment: str, singly: bool = True) -> str:
    """Says where published values are shown, and why not elsewhere. `singly` is whether the paper
    has values for single conditions."""
    if match.is_whole:
        origin = "The wording and the materials are"
        if own := match.own_materials:
            origin = f"The study set its own {apa.series(own)}. All other wording and materials are"
        return (
            f"The conditions and the task’s settings are those of {experiment}, whose results "
            f"stand beside this study’s. {origin} trialtree’s, not the original ones."
        )
    sentences = []
    if match.conditions:
        sentences.append(
            apa.rich(
                "The settings of {} are those of {}, but the set of conditions is not. {}",
                apa.series(match.conditions),
                experiment,
                "Published values are shown only for single conditions."
                if singly
                else "The published values pool all conditions, and so are not shown.",
            )
        )
    if match.departures:
        # Two levels of a name say enough: cards.p for cards.p.label and cards.p.picture.
        names = (".".join(n.split(".")[:2]) for one in match.departures.values() for n in one)
        sentences.append(
            apa.rich(
                "No published values are shown{}, because the design differs from the nearest "
                "published one, {}, in these settings: {}.",
                apa.rich(" for {}", apa.series(match.departures)) if match.conditions else "",
                experiment,
                _some(list(dict.fromkeys(names))),
            )
        )
    return Markup(" ").join(sentences)


def assignment_cautions(export: Export) -> Iterator[Caution]:
    """Where conditions differ in when their people came, as well as in what those saw."""
    if changed := [one["label"] for one in export.conditions if one["label"] != one["name"]]:
        yield Caution(
            f"The design changed during the study, so {', '.join(changed)} count as separate "
            "conditions. People were not assigned at random between versions."
        )
    names = dict.fromkeys(one["name"] for one in export.conditions)
    closed = {
        name: [
            str(number) for number, taking in export.open_conditions.items() if name not in taking
        ]
        for name in names
    }
    if gaps := [
        apa.rich("{} in version{} {}", name, "s" * (len(versions) > 1), apa.series(versions))
        for name, versions in closed.items()
        if versions and len(names) > 1
    ]:
        yield Caution(
            apa.rich(
                "Conditions were added, paused or removed during the study. Not open: {}. People "
                "were therefore not assigned at random between all conditions, and a difference "
                "may be due to when they took part.",
                Markup("; ").join(gaps),
            )
        )


def pooling_note(labels: Sequence[str]) -> str:
    return apa.rich("Pooled over {}.", apa.series(labels)) if len(labels) > 1 else ""


def _assignment(study: ReportedStudy[Any]) -> str:
    conditions = study.export.conditions
    reported = list(dict.fromkeys(condition["name"] for condition in conditions))
    # An export has only the conditions that have runs and pass its filters.
    others = sorted(set[str]().union(*study.export.open_conditions.values()) - set(reported))
    names = reported + others
    if len(names) == 1:
        return apa.rich("There was one condition, {}.", names[0])
    levels: dict[str, dict[str, None]] = {}
    for condition in conditions:
        for factor, level in condition["factors"].items():
            levels.setdefault(factor, {})[level] = None
    crossed = [f"{factor} ({' or '.join(of)})" for factor, of in levels.items()]
    return apa.rich(
        "There were {} conditions: {}.{} Each participant was assigned, among those open at "
        "the time, to the one least filled for its target, with ties broken at random.{}",
        len(names),
        apa.series(names),
        apa.rich(" The factors were {}.", apa.series(crossed)) if crossed and not others else "",
        apa.rich(" This report has no runs of {}.", apa.series(others)) if others else "",
    )


def _setting(settings: StudySettings) -> list[str]:
    smallest = [
        f"{pixels:,} pixels {side}"
        for side, pixels in (
            ("wide", settings.minimum_width_px),
            ("high", settings.minimum_height_px),
        )
        if pixels
    ]
    return [
        f"The study ran in a web browser{' in full screen' * settings.full_screen}, in "
        f"{_language(settings.language)}. It began with informed consent and ended with a "
        "debriefing.",
        f"The window had to be at least {' and '.join(smallest)}." * bool(smallest),
        _questionnaire("Before", settings.questions_before),
        _questionnaire("After", settings.questions_after),
    ]


def _language(code: str) -> str:
    try:
        return Locale.parse(code, sep="-").get_display_name("en") or code
    except UnknownLocaleError, ValueError:
        return code


def _questionnaire(when: str, questions: Sequence[Question]) -> str:
    if not questions:
        return ""
    names = _some([question.name for question in questions])
    asked = apa.counted(len(questions), "question")
    return apa.rich("{} the task, participants answered {} ({}).", when, asked, names)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return apa.series([*names[:_MOST_NAMES], *[f"{more} more"] * (more > 0)])


def _shared(sentences: Mapping[str, Sequence[str]]) -> str:
    """One paragraph. Sentences that do not hold for all conditions name their own, once."""
    places = [
        dict(zip(sentences, one, strict=True)) for one in zip(*sentences.values(), strict=True)
    ]
    spoken = (place for place in places if any(place.values()))
    told: list[str] = []
    for split, run in groupby(spoken, lambda place: [labels for _, labels in _grouped(place)]):
        passage = list(run)
        for labels in split:
            words = Markup(" ").join(filter(None, (place[labels[0]] for place in passage)))
            if not words:
                continue
            if len(split) > 1:
                plural = "s" * (len(labels) > 1)
                where = apa.rich("In the {} condition{}, ", apa.series(labels), plural)
            else:
                where = Markup("In all conditions, " if told else "")
            told.append(where + words[:1].lower() + words[1:] if where else words)
    return Markup(" ").join(told)


def _grouped(by_label: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    labels: dict[str, list[str]] = {}
    for label, value in by_label.items():
        labels.setdefault(value, []).append(label)
    return list(labels.items())


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _shown(value: str) -> str:
    return value[:_LONGEST_VALUE] + "…" * (len(value) > _LONGEST_VALUE) or "(empty)"
