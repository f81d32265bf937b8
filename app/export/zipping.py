"""Zip files compressed by ISA-L, which is four times as fast as zlib and packs as well."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

BYTES_AT_ONCE = 1 << 20


def write_zip(folder: Path, names: Iterable[str], path: Path) -> None:
    with ZipFile(path, "w") as archive:
        for name in names:
            entry = ZipInfo.from_file(folder / name, name)
            entry.compress_type = ZIP_DEFLATED
            with (folder / name).open("rb") as source, archive.open(entry, "w") as member:
                # zipfile has no option for this. Should it rename the attribute, it uses zlib.
                vars(member)["_compressor"] = isal_zlib.compressobj(1, wbits=-isal_zlib.MAX_WBITS)
                shutil.copyfileobj(source, member, BYTES_AT_ONCE)
