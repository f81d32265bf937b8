"""Small parts of reading a request and answering it."""

from io import SEEK_END, BytesIO
from typing import IO

from flask import request, send_file
from werkzeug import Response
from werkzeug.wsgi import FileWrapper

BYTES_PER_WRITE = 1 << 17  # With the usual 8 KB, sending an export takes several times as long.


def page_number() -> int:
    return request.args.get("page", 1, int)


def text_download(text: str, name: str) -> Response:
    return download(BytesIO(text.encode()), name)


def download(file: IO[bytes], name: str) -> Response:
    """Has a length, so that a cut download cannot pass as whole. The file is closed after it."""
    length = file.seek(0, SEEK_END)
    file.seek(0)
    response = send_file(file, as_attachment=True, download_name=name, conditional=False)
    response.response = FileWrapper(file, BYTES_PER_WRITE)
    response.content_length = length
    response.headers["Cache-Control"] = "no-store"
    return response
