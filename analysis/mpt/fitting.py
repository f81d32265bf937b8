"""Maximum-likelihood fits of the summed table, of each group, and of each participant."""

import os
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate, text_column
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.complexity import UNDEFINED, fia_complexity
from trialtree.analysis.mpt.data import (
    SOURCE_NOTES,
    Data,
    as_table,
    count_matrix,
    id_column,
    table_notes,
)
from trialtree.analysis.mpt.estimation import STARTS, chunk_rows, chunks, maximise
from trialtree.analysis.mpt.fits import Fit, Fits
from trialtree.analysis.mpt.identifiability import structure_for
from trialtree.analysis.mpt.model import Model
from trialtree.analysis.mpt.uncertainty import Estimates, check_level, summarise
from trialtree.analysis.results import Progress

_MOST_THREADS = 8


class _Options(NamedTuple):
    starts: int
    level: float
    fia: bool
    seed: int


def fit(
    model: Model,
    data: Data,
    *,
    starts: int = STARTS,
    level: float = 0.95,
    fia: bool = True,
    seed: int = 1,
) -> Fit:
    """Fit the sum of all rows (Hu & Batchelder 1994)."""
    table = as_table(data)
    sets = [("", count_matrix(model, table))]
    return _fit_sets(model, table, sets, _Options(starts, level, fia, seed), None)[0]


def fit_groups(
    model: Model,
    data: pd.DataFrame,
    by: str,
    *,
    starts: int = STARTS,
    level: float = 0.95,
    fia: bool = True,
    seed: int = 1,
    progress: Progress | None = None,
) -> Fits:
    """Fit the summed rows of each value of column ``by``, in order of appearance."""
    counts = count_matrix(model, data)
    codes, labels = _groups(data, by)
    sets = [(label, counts[codes == code]) for code, label in enumerate(labels)]
    fits = _fit_sets(model, data, sets, _Options(starts, level, fia, seed), progress, [by])
    return Fits(fits, by)


def fit_individuals(
    model: Model,
    data: pd.DataFrame,
    *,
    starts: int = STARTS,
    level: float = 0.95,
    fia: bool = False,
    seed: int = 1,
    progress: Progress | None = None,
) -> Fits:
    """Fit each row. Rows are labelled by a column such as ``id``, or else numbered from 1."""
    counts = count_matrix(model, data)
    column = id_column(model, data)
    labels = data[column] if column else range(1, len(counts) + 1)
    sets = [(str(label), row[None]) for label, row in zip(labels, counts, strict=True)]
    fits = _fit_sets(model, data, sets, _Options(starts, level, fia, seed), progress, ["condition"])
    return Fits(fits, column or "row")


def join_groups(
    model: Model, data: pd.DataFrame, by: str, *, shared: Collection[str] = ()
) -> tuple[Model, pd.DataFrame]:
    """One model with a copy for each group, and its table, for restrictions across groups.

    Parameter ``g`` of group ``young`` becomes ``g_young``. Rows stay rows, with zeros in the
    other groups' trees.
    """
    counts = count_matrix(model, data)
    codes, labels = _groups(data, by)
    joint = model.replicate(labels, shared)
    wide = np.zeros((len(counts), len(labels), counts.shape[1]), dtype=np.int64)
    wide[np.arange(len(counts)), codes] = counts
    table = pd.DataFrame(wide.reshape(len(counts), -1), data.index, list(joint.categories))
    table.attrs = {**data.attrs, SOURCE_NOTES: table_notes(model, data, [by])}
    return joint, table


def _groups(data: pd.DataFrame, by: str) -> tuple[np.typing.NDArray[np.intp], list[str]]:
    matches = [name for name in data.columns if str(name).casefold() == by.casefold()]
    codes, labels = pd.factorize(text_column(data, matches[0] if len(matches) == 1 else by))
    return codes, list(labels)


def _fit_sets(
    model: Model,
    table: pd.DataFrame,
    sets: Sequence[tuple[str, Floats]],
    options: _Options,
    progress: Progress | None,
    kept_apart: Collection[str] = (),
) -> tuple[Fit, ...]:
    check_level(options.level)
    if not any(rows.any() for _, rows in sets):
        raise InputError(f"{locate(table)}: every count is 0")
    remarks = table_notes(model, table, kept_apart)

    def fit_part(part: slice) -> list[Fit]:
        counts = np.array([rows.sum(axis=0) for _, rows in sets[part]])
        optima = maximise(model, counts, starts=options.starts, seed=options.seed)
        estimates = summarise(model, counts, optima.ties, options.level, options.seed)
        return [
            Fit(
                model=model,
                label=label,
                rows=rows,
                expected=optima.expected[index],
                theta=optima.theta[index].copy(),
                written=Estimates(*(column[index] for column in estimates)),
                level=options.level,
                g2=float(optima.g2[index]),
                structure=structure_for(model, counts[index]),
                complexity=(
                    fia_complexity(model, counts[index], options.seed) if options.fia else UNDEFINED
                ),
                agreement=float(optima.agreement[index]),
                converged=bool(optima.converged[index]),
                remarks=remarks,
            )
            for index, (label, rows) in enumerate(sets[part])
        ]

    fits: list[Fit] = []
    parts = chunks(len(sets), min(32, chunk_rows(model)), None)
    with closing(_in_threads(fit_part, parts)) as done:  # Closing cancels the parts that wait.
        for more in done:
            fits += more
            if progress:
                progress(len(fits), len(sets))
    return tuple(fits)


def _in_threads(work: Callable[[slice], list[Fit]], parts: Iterator[slice]) -> Generator[list[Fit]]:
    """In order. The compiled search lets go of the interpreter's lock."""
    yield work(next(parts))  # It may compile, which only this thread would stop for Ctrl-C.
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MOST_THREADS)) as pool:
        yield from pool.map(work, parts)
