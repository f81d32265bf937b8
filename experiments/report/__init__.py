"""From an export folder to its report (docs/report.md)."""

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from trialtree.analysis.errors import InputError
from trialtree.analysis.report.document import Cover, render
from trialtree.analysis.report.flow import participant_flow
from trialtree.analysis.report.options import ReportOptions
from trialtree.analysis.report.parts import Part, Section
from trialtree.analysis.results import Progress
from trialtree.experiments.paradigm import paradigms
from trialtree.experiments.report.method import assignment_cautions, method, varied_settings
from trialtree.experiments.report.provenance import provenance
from trialtree.experiments.report.study import Contents, Export, ReportedStudy

__all__ = ["Contents", "ReportOptions", "ReportedStudy", "render_report"]


def render_report(
    folder: Path | str,
    options: ReportOptions | None = None,
    *,
    progress: Progress | None = None,
    announce: Callable[[str], None] | None = None,
) -> str:
    """One self-contained HTML page. The same export and options give the same page.

    `announce` gets each section's title as work on it begins. Either callback may raise to cancel.
    """
    export, options = Export.read(folder), options or ReportOptions()
    manifest = export.manifest
    paradigm = paradigms().get(manifest["paradigm"])
    task = paradigm.title if paradigm else manifest["paradigm"]
    heeded = paradigm.report.options if paradigm and paradigm.report else ()
    if options.validation and "validation" not in heeded:
        raise InputError(f"{task} has no validation analysis.")

    @cache
    def study() -> ReportedStudy[Any]:
        return ReportedStudy.of(export, options)

    @cache
    def contents() -> Contents:
        hook = study().paradigm.report
        return pkgutil.resolve_name(hook.contents)(study()) if hook else Contents()

    def participants(_: Progress) -> Iterator[Part]:
        yield from assignment_cautions(export)
        yield from participant_flow(export.runs, [one["label"] for one in export.conditions])

    def results(_: Progress) -> Iterator[Part]:
        if export.trials.empty:
            raise InputError("No run has finished without being excluded, so nothing is analysed.")
        if not contents().results:
            yield "This paradigm brings no analyses of its own. Its trials are in the export."
        yield from contents().results

    def closing(_: Progress) -> Iterator[Part]:
        yield from provenance(export, options)
        with suppress(InputError):  # The Method section has said why there are no contents.
            yield from varied_settings(study())
            if references := sorted(contents().references):
                yield Section("References", lambda _: references)

    sections = [
        Section("Participants", participants),
        Section("Method", lambda _: method(study(), contents())),
        Section("Results", results, cost=60),
        Section("Reproducibility", closing),
    ]
    subtitle = f"{task}: {manifest['covers']}, as exported on {export.moment}"
    cover = Cover(manifest["name"], subtitle, manifest["slug"], manifest["simulated"])
    return render(cover, sections, progress, announce)
