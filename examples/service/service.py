r"""A correct service for `lastcent check --url`, in the standard library alone. This passes:

    export TOKEN=any-secret
    python examples/service/service.py --port 8000 &
    lastcent check --url http://127.0.0.1:8000 --contract refund-clawback \
        --header 'Authorization: Bearer $TOKEN'

The single quotes leave $TOKEN for lastcent to read, which keeps it off the command line.
If TOKEN is not set, the service asks for none.
"""

import argparse
import hmac
import json
import os
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def refund_clawback(earned: int, order_total: int, refunds: list[int], balance: int) -> object:
    refunded = clawed = 0
    claws = []
    for refund in refunds:
        refunded = min(refunded + refund, order_total)
        # Half up, without leaving the integers.
        owed = (2 * earned * refunded + order_total) // (2 * order_total)
        claws.append(owed - clawed)
        clawed = owed
    collected = min(clawed, balance)
    return {"claws": claws, "balance": balance - collected, "debt": clawed - collected}


ROUTES: dict[str, Callable[..., object]] = {"/refund-clawback": refund_clawback}
TOKEN = os.environ.get("TOKEN")


class Handler(BaseHTTPRequestHandler):
    # The default, HTTP/1.0, would cost a new connection for every case.
    protocol_version = "HTTP/1.1"
    # Otherwise each body waits some 40 ms for its headers to be acknowledged.
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            self.send_error(HTTPStatus.LENGTH_REQUIRED)
            return
        # Read even a body that is refused, or it would be taken for the next request.
        status, answer = self.answer(self.rfile.read(int(length)))
        body = json.dumps(answer).encode()
        self.send_response(status)
        if status == HTTPStatus.UNAUTHORIZED:
            self.send_header("WWW-Authenticate", "Bearer")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def answer(self, body: bytes) -> tuple[HTTPStatus, object]:
        given = self.headers.get("Authorization", "")
        if TOKEN and not hmac.compare_digest(given.encode(), f"Bearer {TOKEN}".encode()):
            return HTTPStatus.UNAUTHORIZED, {"error": "the token is missing or wrong"}
        if self.path not in ROUTES:
            return HTTPStatus.NOT_FOUND, {"error": "no such contract"}
        try:
            return HTTPStatus.OK, ROUTES[self.path](**json.loads(body))
        except (ArithmeticError, TypeError, ValueError) as error:
            return HTTPStatus.BAD_REQUEST, {"error": str(error)}

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A check makes thousands of requests, so only errors are logged."""


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve refund-clawback on this machine only.")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
    with ThreadingHTTPServer(("127.0.0.1", parser.parse_args().port), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
