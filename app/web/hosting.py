"""Where the public reaches the server, when that is not where it listens."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from trialtree.analysis.errors import InputError

PUBLIC_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w.~-]+)*/?", re.ASCII)


@dataclass(frozen=True)
class Hosting:
    public_url: str = ""
    """Fixed, not read from headers: a proxy passes on any that it was not told to replace."""
    proxies: int = 0
    """How many proxies in front of us add to X-Forwarded-For."""

    def __post_init__(self) -> None:
        if self.public_url and not PUBLIC_URL.fullmatch(self.public_url):
            raise InputError(
                f"the public address {self.public_url!r} must look like https://example.org/lab"
            )
        if self.proxies and not self.public_url:
            raise InputError("with --proxies, give the address that people use as --public-url")

    def around(self, app: WSGIApplication) -> WSGIApplication:
        if not self.public_url:
            return app
        from werkzeug.middleware.proxy_fix import ProxyFix

        public = urlsplit(self.public_url.rstrip("/"))
        place = {
            "wsgi.url_scheme": public.scheme,
            "HTTP_HOST": public.netloc.lower(),
            "SCRIPT_NAME": public.path,
        }

        def at_public_address(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
            return app(environ | place, start)

        return ProxyFix(at_public_address, x_for=self.proxies, x_proto=0)
