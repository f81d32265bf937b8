"""Zip members compressed by ISA-L, which is four times as fast as zlib and packs as well."""

from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib


def deflating(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    """A new member, open for writing. `entry.file_size` must not be far below its real size."""
    entry.compress_type = ZIP_DEFLATED
    member = archive.open(entry, "w")
    # zipfile has no option for this. Should it rename the attribute, it would just use zlib.
    vars(member)["_compressor"] = isal_zlib.compressobj(1, wbits=-isal_zlib.MAX_WBITS)
    return member
