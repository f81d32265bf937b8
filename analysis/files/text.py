"""Bytes and text from a user's file."""

import unicodedata
from os import PathLike
from pathlib import Path

import chardet

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import limits
from trialtree.analysis.files.messages import quoted

Source = str | PathLike[str] | bytes

# Unicode, and the Windows code pages for Western, Central European, Cyrillic, Japanese, Chinese
# and Korean text. With every encoding allowed, short German files come out as Mac or DOS text.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
)
# Given few accented letters, chardet takes Western text for these: "naïve" becomes "naďve".
LOOK_ALIKES = ("cp1250", "cp1251")
LEAST_CONFIDENCE = 0.1


def read_text(source: Source, *, name: str | None = None) -> str:
    """The text of a file, given as a path or as its bytes, with Unix line ends.

    `name` is what messages call the file.
    """
    name = source_name(source, name)
    return decode(read_bytes(source, name, limits.TEXT_BYTES), name)


def source_name(source: Source, name: str | None) -> str:
    return name or ("the file" if isinstance(source, bytes) else Path(source).name)


def read_bytes(source: Source, name: str, limit: int) -> bytes:
    if isinstance(source, bytes):
        data = source
    else:
        try:
            with Path(source).open("rb") as file:
                data = file.read(limit + 1)
        except OSError as error:
            raise InputError(f"Cannot read {Path(source)}: {error.strerror}.") from error
    limits.check(name, len(data), limit, "bytes")
    return data


def decode(data: bytes, name: str) -> str:
    guess = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    refusal = InputError(f"{name} is not readable as text. Save it as plain text or CSV, in UTF-8.")
    if guess["encoding"] is None:
        raise refusal
    try:
        text = data.decode(guess["encoding"])
    except UnicodeDecodeError as error:
        raise refusal from error
    if guess["encoding"] in LOOK_ALIKES and guess["confidence"] < LEAST_CONFIDENCE:
        _refuse_two_readings(text, data.decode("cp1252", "replace"), name)
    text = unicodedata.normalize("NFC", text)  # A Mac may write ä as a and two dots.
    # Python's csv module on Windows often writes \r\r\n.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _refuse_two_readings(text: str, western: str, name: str) -> None:
    for line, (one, other) in enumerate(zip(text.split("\n"), western.split("\n"), strict=True), 1):
        if one != other:
            raise InputError(
                f"{name}, line {line} could read {quoted(other.strip())} or {quoted(one.strip())}: "
                'the file does not say its encoding. Save it as UTF-8 ("CSV UTF-8" in Excel).'
            )
