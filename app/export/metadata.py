"""What an export says about itself: description, codebook, README and manifest."""

import csv
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import orjson

from trialtree.analysis.exports import EXPORT_FORMAT, MANIFEST, TEXT_PREFIX, checksum
from trialtree.app.export.csv_table import CsvTable
from trialtree.app.export.request import ExportRequest
from trialtree.app.export.runs_table import Design
from trialtree.app.storage.schema import iso_time, now_ms
from trialtree.app.studies.store import Study
from trialtree.experiments.plan import Json

CODEBOOK = "codebook.csv"
CODEBOOK_COLUMNS = ("table", "column", "type", "description")


def write_metadata(
    folder: Path,
    study: Study,
    request: ExportRequest,
    tables: dict[str, CsvTable],
    run_counts: dict[str, int],
    designs: list[Design],
) -> Json:
    """The manifest comes last and is returned. A folder without one is not whole."""
    notes = _notes(request, run_counts, designs)
    summary = f"{study.definition.experiment.title}: {request.describe()}."
    description = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": study.definition.name,
        "description": " ".join([summary, *notes]),
        "variableMeasured": _variables(tables),
    }
    write_json(folder / "dataset_description.json", description)
    _write_codebook(folder / CODEBOOK, tables)
    (folder / "README.md").write_bytes(_readme(study, [summary, *notes], tables).encode())
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    known = {table.path: table.sha256.hexdigest() for table in tables.values()}
    manifest = {
        "format": EXPORT_FORMAT,
        "trialtree": version("trialtree"),
        "exported_at": iso_time(now_ms()),
        "slug": study.slug,
        "name": study.definition.name,
        "paradigm": study.definition.paradigm,
        "simulated": request.simulated,
        "covers": request.describe(),
        "runs": run_counts,
        "notes": notes,
        "tables": {
            name: {
                "file": table.path.relative_to(folder).as_posix(),
                "rows": table.rows,
                "columns": table.types,
            }
            for name, table in tables.items()
        },
        "sha256": {
            path.relative_to(folder).as_posix(): known.get(path) or checksum(path) for path in files
        },
    }
    write_json(folder / MANIFEST, manifest)
    return manifest


def write_json(path: Path, content: object) -> None:
    path.write_bytes(orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def _notes(request: ExportRequest, run_counts: dict[str, int], designs: list[Design]) -> list[str]:
    notes = ["These participants are simulated."] if request.simulated else []
    notes.append(
        "The frequency tables hold {analysed:,} of {all:,} runs; they leave out {excluded:,} "
        "excluded and {unfinished:,} unfinished.".format(**run_counts)
    )
    if split := [design.label for design in designs if design.label != design.name]:
        notes.append(
            "The design changed during the study, so these count as separate conditions: "
            f"{', '.join(split)}."
        )
    return notes


def _variables(tables: dict[str, CsvTable]) -> list[Json]:
    """Psych-DS has one entry for each column name, however many tables use it."""
    meanings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for table_name, table in tables.items():
        for name, description in table.columns.items():
            meanings[name][description].append(table_name)
    return [
        {
            "@type": "PropertyValue",
            "name": name,
            "description": " ".join(
                f"In {' and '.join(users)}: {text}" if len(uses) > 1 else text
                for text, users in uses.items()
            ),
        }
        for name, uses in meanings.items()
    ]


def _write_codebook(path: Path, tables: dict[str, CsvTable]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(CODEBOOK_COLUMNS)
        for name, table in tables.items():
            for column, description in table.columns.items():
                writer.writerow([name, column, table.types[column], description])


def _readme(study: Study, notes: list[str], tables: dict[str, CsvTable]) -> str:
    lines = [
        f"# {study.slug}",
        "",
        *notes,
        "",
        *(f"- `data/{table.path.name}`: {table.description}" for table in tables.values()),
        f"- `{CODEBOOK}`: what each column means.",
        "- `analysis/`: model files and scripts.",
        "- `materials/`: the settings of each version, and of each condition as it ran.",
        f"- `{MANIFEST}`: row counts and checksums.",
        "",
        "The files are UTF-8. So that a spreadsheet cannot run it as a formula, a text that",
        f"begins with =, +, -, @ or {TEXT_PREFIX} has a {TEXT_PREFIX} put before it, unless it is",
        f"a plain number. To undo this, remove one leading {TEXT_PREFIX} from every text.",
    ]
    return "\n".join(lines) + "\n"
