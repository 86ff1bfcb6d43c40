"""A stand-in for a payments API that knows nothing of lastcent. adapter.py shows how to run it.

POST /tokens gives a token that is good for 50 requests. POST /splits shares out an amount.
"""

import json
import secrets
import sys
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

REQUESTS_A_TOKEN = 50
MOST_PAYEES = 20
requests_left: dict[str, int] = {}


def split(amount: int, shares: list[int]) -> list[int]:
    whole = sum(shares)
    exact = [divmod(abs(amount) * share, whole) for share in shares]
    parts = [part for part, _ in exact]
    by_remainder = sorted(range(len(parts)), key=lambda index: -exact[index][1])
    for index in by_remainder[: abs(amount) - sum(parts)]:
        parts[index] += 1
    return [part if amount >= 0 else -part for part in parts]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        status, answer = self.answer(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def answer(self, body: bytes) -> tuple[HTTPStatus, object]:
        if self.path == "/tokens":
            token = secrets.token_hex()
            requests_left[token] = REQUESTS_A_TOKEN
            return HTTPStatus.OK, {"token": token}
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if not requests_left.get(token):
            return HTTPStatus.UNAUTHORIZED, {"error": "the token has expired"}
        requests_left[token] -= 1
        order = json.loads(body)
        if len(order["shares"]) > MOST_PAYEES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, {"error": "too many payees"}
        return HTTPStatus.OK, {"payouts": split(order["amount"], order["shares"])}

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A check makes thousands of requests, so only errors are logged."""


if __name__ == "__main__":
    with HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
