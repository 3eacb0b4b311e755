"""A proxy for the loopback servers that adds delay and faults, and keeps a log."""

import http.client
import random
import socket
import struct
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAULTS = ("throttle", "server-error", "reset", "lost-reply", "cut-body", "short-range")
HOP_HEADERS = ("connection", "content-length", "transfer-encoding", "expect")


@dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]  # by their lower-case names
    body: bytes
    sent: int = 0  # bytes of the reply's body


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    """Answers with `intercept`, and passes on to `upstream` what that returns None for."""

    request_queue_size = 256

    def __init__(self, upstream: int = 0, intercept: Callable[[Request], Reply | None] = lambda _: None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = upstream
        self.intercept = intercept
        self.delay = 0.0
        self.fault_rate = 0.0
        self.random = random.Random(0)
        self.log: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """A client may hang up at any time."""

    def forward(self, request: Request) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", self.upstream)
        try:
            connection.request(request.method, request.path, request.body or None, request.headers)
            response = connection.getresponse()
            return Reply(response.status, response.read(), {k.lower(): v for k, v in response.getheaders()})
        finally:
            connection.close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items() if name.lower() != "expect"}
        request = Request(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        server = self.server
        server.log.append(request)
        time.sleep(server.delay)
        fault = server.random.choice(FAULTS) if server.random.random() < server.fault_rate else ""
        if fault == "reset":
            return self.reset()
        if fault in ("throttle", "server-error"):
            return self.send(request, Reply(429 if fault == "throttle" else 503))
        reply = server.intercept(request) or server.forward(request)
        if fault == "lost-reply":
            return self.reset()
        if fault == "short-range" and reply.status == 206 and len(reply.body) > 1:
            reply.body = reply.body[: server.random.randrange(1, len(reply.body))]
            span, total = reply.headers["content-range"].removeprefix("bytes ").split("/")
            first = int(span.split("-")[0])
            reply.headers["content-range"] = f"bytes {first}-{first + len(reply.body) - 1}/{total}"
        self.send(request, reply, cut=fault == "cut-body")

    do_HEAD = do_PUT = do_POST = do_DELETE = do_GET

    def send(self, request: Request, reply: Reply, cut: bool = False) -> None:
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            if name not in HOP_HEADERS:
                self.send_header(name, value)
        is_head = request.method == "HEAD"
        self.send_header(
            "Content-Length", reply.headers.get("content-length", "0") if is_head else str(len(reply.body))
        )
        self.end_headers()
        body = b"" if is_head else reply.body[: len(reply.body) // 2] if cut else reply.body
        request.sent = len(body)
        self.wfile.write(body)
        self.close_connection = cut

    def reset(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
