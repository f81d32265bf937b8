"""Zip files compressed on all cores by ISA-L, which packs as well as zlib in a quarter the time."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib

from trialtree.app.export.threads import map_in_threads

BYTES_PER_BLOCK = 1 << 20

_deflater = partial(isal_zlib.compressobj, 1, wbits=-isal_zlib.MAX_WBITS)


def write_zip(folder: Path, names: Iterable[str], path: Path) -> None:
    with ZipFile(path, "w") as archive:
        for name in names:
            entry = ZipInfo.from_file(folder / name, name)
            entry.compress_type = ZIP_DEFLATED
            with (folder / name).open("rb") as source, archive.open(entry, "w") as member:
                _copy(source, member)


def _copy(source: IO[bytes], member: IO[bytes]) -> None:
    # zipfile has no option for this. Should it rename the attribute, it uses zlib after all.
    vars(member)["_compressor"] = compressor = _AlreadyDeflated()
    for block, deflated in map_in_threads(
        _deflate, iter(lambda: source.read(BYTES_PER_BLOCK), b"")
    ):
        compressor.next = deflated
        member.write(block)


def _deflate(block: bytes) -> tuple[bytes, bytes]:
    """Flushed so that it ends on a whole byte, and the next block can simply follow."""
    deflater = _deflater()
    return block, deflater.compress(block) + deflater.flush(isal_zlib.Z_SYNC_FLUSH)


class _AlreadyDeflated:
    next = b""

    def compress(self, block: bytes) -> bytes:
        return self.next

    def flush(self) -> bytes:
        return _deflater().flush()
