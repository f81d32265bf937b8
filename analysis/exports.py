"""Reading an export folder (docs/export.md)."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import listed

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

EXPORT_FORMAT = 1
MANIFEST = "manifest.json"
ARROW_TYPES = {"integer": "int64", "number": "float64", "text": "string"}
"""For each type of column. By name, which Arrow accepts, so that this module need not import it."""
VERSIONED_CONDITION = re.compile(r"(.+) \(v\d+\)")
TEXT_PREFIX = "'"
"""Stands before any exported text that a spreadsheet would otherwise run as a formula."""
# What a spreadsheet would take for a formula, and the prefix itself, so that it can be undone.
NEEDS_PREFIX = rf"^(\s*[=+\-@＝＋－＠]|[\t\r{TEXT_PREFIX}])"
PLAIN_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"


def spreadsheet_text(text: str) -> str:
    at_risk = re.match(NEEDS_PREFIX, text) and not re.match(PLAIN_NUMBER, text)
    return TEXT_PREFIX + text if at_risk else text


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path | str) -> dict[str, Any]:
    path = Path(folder, MANIFEST)
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = manifest["format"] > EXPORT_FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not a whole export: cannot read its {MANIFEST}") from error
    if is_newer:
        raise InputError(f"{folder} was exported by a newer release: upgrade trialtree")
    return manifest


def export_file(folder: Path | str, name: str) -> Path:
    """The path of a file of the export, once it is known to be as it was exported."""
    path = Path(folder, name)
    if not path.is_file():
        raise InputError(f"{path} is missing from the export")
    if checksum(path) != read_manifest(folder)["sha256"].get(name):
        raise InputError(
            f"{path} was cut short or changed after the export: its checksum is not the one in "
            f"{MANIFEST}. Export again; to leave runs out, exclude them on the admin page."
        )
    return path


def read_export_table(folder: Path | str, table: str) -> pd.DataFrame:
    """The table `runs`, `trials`, `choices`, `mpt` or `qods`, with every text as it was typed."""
    from pyarrow import csv

    tables = read_manifest(folder)["tables"]
    if table not in tables:
        raise InputError(f"{folder} has no table {table!r}; it has {', '.join(tables)}")
    path = export_file(folder, tables[table]["file"])
    rows = csv.read_csv(path, **csv_options(tables[table]["columns"]))
    frame: pd.DataFrame = without_prefixes(rows).to_pandas()
    frame.index += 2  # Line numbers for messages, as `read_table` gives them.
    frame.attrs["source"] = str(path)
    return frame


def csv_options(columns: Mapping[str, str]) -> dict[str, object]:
    """For Arrow's readers, given the type of each column."""
    from pyarrow import csv

    return {
        "parse_options": csv.ParseOptions(newlines_in_values=True),
        "convert_options": csv.ConvertOptions(
            column_types={name: ARROW_TYPES[kind] for name, kind in columns.items()},
            null_values=[""],
            strings_can_be_null=True,
        ),
    }


def without_prefixes(rows: pa.Table) -> pa.Table:
    from pyarrow import compute

    for index, (name, column) in enumerate(zip(rows.column_names, rows.columns, strict=True)):
        is_text = column.type == ARROW_TYPES["text"]
        if is_text and compute.any(compute.starts_with(column, TEXT_PREFIX)).as_py():
            typed = compute.replace_substring_regex(
                column, f"^{TEXT_PREFIX}", "", max_replacements=1
            )
            rows = rows.set_column(index, name, typed)
    return rows


def is_analysed(runs: pd.DataFrame) -> pd.Series[bool]:
    return (runs["status"] == "finished") & (runs["excluded"] == 0)


def pooled_designs(table: pd.DataFrame, modelled: Collection[str | None] = ()) -> list[str]:
    """The designs of one condition that an analysis of the `modelled` columns would pool."""
    if "condition" not in table or "condition" in modelled:
        return []
    designs = defaultdict(list)
    for label in map(str, table["condition"].unique()):
        if versioned := VERSIONED_CONDITION.fullmatch(label):
            designs[versioned[1]].append(label)
    return sorted(label for labels in designs.values() if len(labels) > 1 for label in labels)


def pooled_design_notes(table: pd.DataFrame, modelled: Collection[str | None] = ()) -> list[str]:
    pooled = pooled_designs(table, modelled)
    note = f"The design changed during the study, and this analysis pools {listed(pooled)}."
    return [note] if pooled else []


def analysed_trials(folder: Path | str) -> pd.DataFrame:
    """The trials of the finished runs that are not excluded, as in the export's own tables."""
    runs, trials = (read_export_table(folder, table) for table in ("runs", "trials"))
    kept = runs.loc[is_analysed(runs), "run_id"]
    if kept.empty:
        raise InputError(f"{folder} has no finished run that is not excluded.")
    return trials[trials["run_id"].isin(kept)]


def export_conditions(folder: Path | str) -> list[dict[str, Any]]:
    """For each condition as it ran: `label` (as in the tables), `name`, `factors`, `versions`,
    its complete `settings`, and the `translations` of their texts."""
    path = export_file(folder, "materials/conditions.json")
    conditions: list[dict[str, Any]] = json.loads(path.read_bytes())
    return conditions
