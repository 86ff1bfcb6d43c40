"""A service for allocation on loopback, which misbehaves as a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from with_integers import allocation

from . import ALLOCATION


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        case = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.client_address))
        self.right = json.dumps(allocation(**case))
        if not self.server.behave(self, case):
            self.answer(200, self.right)

    def answer(self, status, body="", **headers):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def drop(self):
        self.close_connection = True
        return True

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    """`behave` may answer a request itself. If it returns nothing, the right answer is sent."""
    servers = []

    def start(behave=lambda handler, case: None, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.behave, server.seen, server.handle_error = behave, [], lambda *_: None
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}/v1/"
        server.flags = "--url", server.url, "--contract", ALLOCATION
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
