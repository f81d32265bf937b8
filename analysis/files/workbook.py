"""Excel workbooks (xlsx)."""

import copy
import re
import sys
import zlib
from collections.abc import Sequence
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import limits
from trialtree.analysis.files.grid import Grid
from trialtree.analysis.files.header import find_header
from trialtree.analysis.files.messages import listed

ZIP_SIGNATURE = b"PK\x03\x04"
OLD_OR_ENCRYPTED_SIGNATURE = b"\xd0\xcf\x11\xe0"
CHUNK_BYTES = 1 << 20
FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^<>/]*>')
# What zipfile raises for an archive that is damaged, encrypted or of an unknown kind.
ARCHIVE_ERRORS = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, OLD_OR_ENCRYPTED_SIGNATURE))


def read_sheet(data: bytes, expected: Sequence[str], name: str) -> Grid:
    """The visible sheet with the most expected names, or else the only one with a table."""
    try:
        _check_size(data, name)
        sheets = _visible_sheets(data, name)
    except InputError:
        raise
    except OverflowError as error:
        raise InputError(
            f"{name}: a cell is formatted as a duration, but its number is too large for one. "
            'Give its column the format "General".'
        ) from error
    except (*ARCHIVE_ERRORS, CalamineError) as error:
        raise InputError(
            f"{name} cannot be read as an xlsx workbook ({error}). "
            "Save it as xlsx without a password, or as CSV."
        ) from error
    if not sheets:
        raise InputError(f"{name} is empty.")
    ranks = {}
    for title, grid in sheets.items():
        header = find_header(grid, expected)
        ranks[title] = (header.matches, header.width > 1 and len(grid) > 1)
    top = max(ranks.values())
    best = [title for title, rank in ranks.items() if rank == top]
    if len(best) > 1:
        raise InputError(
            f"{name}: the table could be on any of the sheets {listed(best)}. "
            "Save the one you mean as a file of its own, or hide the others."
        )
    return sheets[best[0]]


def _check_size(data: bytes, name: str) -> None:
    def check(size: int) -> None:
        limits.check(name, size, limits.UNPACKED_BYTES, "bytes when unpacked")

    with ZipFile(BytesIO(data)) as archive:
        archive.getinfo("xl/workbook.xml")
        check(sum(member.file_size for member in archive.infolist()))
        # An archive can understate its sizes, and zipfile stops reading at the stated one.
        unpacked = 0
        for member in map(copy.copy, archive.infolist()):
            member.file_size = sys.maxsize
            height = width = 0
            with archive.open(member) as content:
                while chunk := content.read(CHUNK_BYTES):
                    unpacked += len(chunk)
                    check(unpacked)
                    # calamine takes memory for the whole rectangle round a sheet's cells.
                    if cells := FILLED_CELL.findall(chunk):
                        height = max(height, int(cells[-1][1]))
                        width = max(width, *map(_column_number, dict(cells)))
                        _check_cells(name, height * width)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _check_cells(name: str, count: int) -> None:
    limits.check(name, count, limits.WORKBOOK_CELLS, "cells in a workbook, empty ones included")


def _visible_sheets(data: bytes, name: str) -> dict[str, Grid]:
    sheets, cell_count = {}, 0
    with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            cell_count += sheet.height * sheet.width
            _check_cells(name, cell_count)
            if sheet.start is None:
                continue
            rows = sheet.to_python(preserve_errors=True)
            grid = Grid.of(
                pa.array((_as_text(cell) for row in rows for cell in row), pa.large_string()),
                widths=np.full(len(rows), sheet.width),
                lines=np.arange(len(rows)) + sheet.start[0] + 1,
            )
            if grid:
                sheets[about.name] = grid
    return sheets


def _as_text(cell: object) -> str:
    """The cell as a CSV file would have it."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.value if isinstance(cell, CellError) else str(cell)
