"""Runs a report's sections, each on its own, and sets them as one HTML file."""

import logging
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from trialtree.analysis.errors import InputError
from trialtree.analysis.report.charts import Chart
from trialtree.analysis.report.options import CONTENT_SECURITY_POLICY
from trialtree.analysis.report.parts import Caution, Part, Section, refusal
from trialtree.analysis.report.tables import Table
from trialtree.analysis.results import Progress

_STEPS = 1000
_log = logging.getLogger(__name__)

Block = dict[str, Any]
"""A finished part, for the template."""


@dataclass(frozen=True)
class Cover:
    title: str
    subtitle: str
    slug: str
    """Begins the names of the files that are downloaded."""
    simulated: bool


def render(
    cover: Cover,
    sections: Sequence[Section],
    progress: Progress | None = None,
    announce: Callable[[str], None] | None = None,
) -> str:
    """Whatever a callback raises comes out unchanged; any other error only ends its section."""
    watcher = _Watcher(progress, announce)
    setter = _Setter(cover, watcher)
    try:
        blocks = setter.blocks(sections, 0, _STEPS)
    except _Cancelled as cancelled:
        raise cancelled.reason from None
    templates = Environment(
        loader=PackageLoader("trialtree.analysis.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        cover=cover, sections=blocks, cautions=setter.cautions, policy=CONTENT_SECURITY_POLICY
    )


class _Cancelled(BaseException):
    """Carries a callback's exception past every handler on the way."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason


@dataclass
class _Watcher:
    progress: Progress | None
    announce: Callable[[str], None] | None
    reached: float = 0

    def tell(self, position: float, stage: str = "") -> None:
        self.reached = max(self.reached, position)
        try:
            if stage and self.announce:
                self.announce(stage)
            if self.progress:
                self.progress(round(self.reached), _STEPS)
        except Exception as reason:
            raise _Cancelled(reason) from None


@dataclass
class _Setter:
    cover: Cover
    watcher: _Watcher
    cautions: list[Block] = field(default_factory=list)
    tables: int = 0
    figures: int = 0
    anchors: count[int] = field(default_factory=lambda: count(1))

    def blocks(self, sections: Sequence[Section], start: float, end: float) -> list[Block]:
        """The sections share that stretch of the progress bar by their costs."""
        blocks, step = [], (end - start) / max(sum(section.cost for section in sections), 1)
        for section in sections:
            blocks.append(self._section(section, start, start + step * section.cost))
            start += step * section.cost
        return blocks

    def _section(self, section: Section, start: float, end: float) -> Block:
        self.watcher.tell(start, section.title)
        anchor, parts, inner = f"section-{next(self.anchors)}", [], []

        def advance(done: int, total: int) -> None:
            self.watcher.tell(start + (end - start) * done / max(total, 1))

        def caution(text: str) -> None:
            parts.append({"kind": "caution", "text": text})
            self.cautions.append({"anchor": anchor, "title": section.title, "text": text})

        def add(part: Part) -> None:
            if isinstance(part, Section):
                inner.append(part)
            elif isinstance(part, Caution):
                caution(part.text)
            else:
                try:
                    parts.append(self._finished(part))
                except Exception as error:
                    caution(f"“{part.title}” is missing. {_reason(error)}")

        try:
            for part in section.parts(advance):
                add(part)
                self.watcher.tell(start)
        except Exception as error:
            caution(f"{'The rest is missing' if parts else 'Not available'}. {_reason(error)}")
        block = {"title": section.title, "anchor": anchor, "parts": parts}
        block["sections"] = self.blocks(inner, max(start, self.watcher.reached), end)
        self.watcher.tell(end)
        return block

    def _finished(self, part: str | Table | Chart) -> Block:
        if isinstance(part, str):
            return {"kind": "paragraph", "text": part}
        simulated = self.cover.simulated
        table = part if isinstance(part, Table) else part.data
        block: Block = {"part": part, "csv": table and _link("text/csv", table.to_csv(simulated))}
        if isinstance(part, Table):
            block |= {"kind": "table", "rows": part.rows(), "spanners": part.spanners()}
            block["number"] = self.tables = self.tables + 1
        else:
            block |= {"kind": "figure", "svg": _link("image/svg+xml", part.to_svg(simulated))}
            block["number"] = self.figures = self.figures + 1
        name = f"{self.cover.slug}{'-simulated' * simulated}-{block['kind']}-{block['number']}"
        return block | {"file": name}


def _link(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _reason(error: Exception) -> str:
    if isinstance(error, InputError):
        return refusal(str(error))
    _log.exception("A part of the report failed.")
    return f"The analysis failed unexpectedly ({type(error).__name__}: {error})."
