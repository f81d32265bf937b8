"""Several analyses of one study, shown as one result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.results import Progress, Result


@dataclass(frozen=True, repr=False)
class Sections[R: Result](Result):
    results: dict[str, R]
    refused: dict[str, str]
    """Why each of the other analyses could not be done."""
    remarks: Sequence[str] = ()

    def __getitem__(self, title: str) -> R:
        return self.results[title]

    def to_frame(self) -> pd.DataFrame:
        frames = [result.to_frame().assign(section=title) for title, result in self.results.items()]
        return pd.concat([pd.DataFrame(columns=["section"]), *frames], ignore_index=True)

    def notes(self) -> list[str]:
        refusals = [f"{title} was not done. {cause}" for title, cause in self.refused.items()]
        return [*self.remarks, *refusals]

    def to_dict(self) -> dict[str, Any]:
        sections = {title: result.to_dict() for title, result in self.results.items()}
        return {"sections": sections, "notes": self.notes()}

    def __repr__(self) -> str:
        parts = [f"{title}\n{'=' * len(title)}\n{result}" for title, result in self.results.items()]
        return "\n\n".join([*self.notes(), *parts])


@dataclass(frozen=True, repr=False)
class Prefaced(Result):
    """A result with notes on where its data came from, such as an export's."""

    preface: list[str]
    result: Result

    def to_frame(self) -> pd.DataFrame:
        return self.result.to_frame()

    def notes(self) -> list[str]:
        return self.preface + self.result.notes()

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {"notes": self.notes()}

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [" ".join(self.preface), str(self.result)]))


def run_sections[R: Result](
    analyses: Mapping[str, Callable[[], R]], progress: Progress | None = None
) -> Sections[R]:
    """Data that rule out one analysis do not stop the others. If none is left, that is an error."""
    sections: Sections[R] = Sections({}, {})
    for done, (title, analysis) in enumerate(analyses.items(), 1):
        try:
            sections.results[title] = analysis()
        except InputError as error:
            sections.refused[title] = str(error)
        if progress:
            progress(done, len(analyses))
    if not sections.results:
        causes = list(set(sections.refused.values()))
        reasons = causes if len(causes) == 1 else sections.notes()
        raise InputError("\n".join(reasons) or "There are no trials to analyse.")
    return sections
