"""What a report is made of. A `str` among the parts is a paragraph."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from trialtree.analysis.report import apa
from trialtree.analysis.report.charts import Chart
from trialtree.analysis.report.tables import Table
from trialtree.analysis.results import Progress

DATA = "the data"
"""What messages call a report's tables, in place of their files' names."""


def refusal(message: str) -> str:
    """An `InputError`'s message as a sentence, without the place that a reader cannot look up."""
    cause = re.sub(rf"(?i)^({DATA}|the table)(, column '\w+')?: ", "", message)
    return apa.capitalised(cause).rstrip(".") + "."


@dataclass(frozen=True)
class Caution:
    """Why what follows cannot be trusted. It is also listed at the top of the report."""

    text: str


@dataclass(frozen=True)
class Section:
    """If it raises, what it has yielded stays, with the reason why the rest is missing."""

    title: str
    parts: Callable[[Progress], Iterable[Part]]
    """Long work passes the callback on."""
    cost: int = 1
    """Roughly its seconds, as its share of the progress bar."""


type Part = str | Caution | Table | Chart | Section
