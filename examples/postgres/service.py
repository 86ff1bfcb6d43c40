"""The ledger as a service, on this machine only. `./run --service` starts and checks it."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ledger


class Handler(BaseHTTPRequestHandler):
    # Each connection is kept alive, and has a thread and a database connection of its own.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, answer = 200, ledger.concurrent_journal(request["book"], request["command"])
        except Exception as error:
            status, answer = 500, repr(error)
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A check makes thousands of requests, so only errors are logged."""


if __name__ == "__main__":
    ledger.lastcent_setup()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
