"""Keep other sites' pages away from the viewer, which runs on the user's own machine."""

import ipaddress
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tileloom.apps.web.service import problem
from tileloom.core.errors import quote

MAX_BODY_BYTES = 2**16


class Guard:
    """Middleware. `host` is the one name, besides `localhost`, that the viewer answers to."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._names = app, {"localhost", host.lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope, Headers(scope=scope))
        await (problem(*refusal) if refusal else self._app)(scope, receive, send)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("Host", ""), headers.get("Origin")
        # A site can point a name of its own at this machine, but it cannot own an address.
        name = re.sub(r":[0-9]+$", "", host).lower()
        if name not in self._names and not _is_address(name.strip("[]")):
            return 403, f"the viewer does not answer to Host {quote(host)}; use localhost"
        # Pictures and scripts are fetched with no Origin. A link to the page itself is welcome.
        foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if origin not in (None, f"http://{host}") or (foreign and scope["path"] != "/"):
            return 403, "the viewer answers only its own page; games can use `tileloom serve`"
        if "Transfer-Encoding" in headers or int(headers.get("Content-Length", 0)) > MAX_BODY_BYTES:
            return (
                413,
                f"a request must state its length, and hold {MAX_BODY_BYTES:,} bytes at most",
            )
        return None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
