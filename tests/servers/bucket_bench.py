"""Times RecordLens on a dataset in MinIO, with 50 ms added to each request.

Usage: bucket_bench.py PROGRAMS TOOLS DATASET

PROGRAMS holds rlens and window_bench, which needs a display. TOOLS is where `./dev servers` installs the servers.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from servers import ACCESS_KEY, BUCKET, SECRET_KEY, Servers

DELAY = 0.05
RUNS = 5


class Relay:
    """Passes bytes on as they come, unlike the proxy of the tests, so that one long reply is at no disadvantage."""

    def __init__(self, upstream: int) -> None:
        self.upstream = upstream
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = int(self.listener.getsockname()[1])
        self.requests: list[None] = []
        self.replies: list[int] = []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            client, _ = self.listener.accept()
            server = socket.create_connection(("127.0.0.1", self.upstream))
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.ask, args=(client, server), daemon=True).start()
            threading.Thread(target=self.answer, args=(server, client), daemon=True).start()

    def ask(self, client: socket.socket, server: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while request := client.recv(1 << 16):
                self.requests.append(None)
                time.sleep(DELAY)
                server.sendall(request)
        with contextlib.suppress(OSError):
            server.shutdown(socket.SHUT_RDWR)

    def answer(self, server: socket.socket, client: socket.socket) -> None:
        buffer = memoryview(bytearray(1 << 20))
        with contextlib.suppress(OSError), server, client:
            while count := server.recv_into(buffer):
                client.sendall(buffer[:count])
                self.replies.append(count)


def main() -> None:
    programs, tools, dataset = (Path(argument).resolve() for argument in sys.argv[1:4])
    size = sum(path.stat().st_size for path in dataset.iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        servers = Servers(tools, Path(scratch))
        try:
            servers.rclone("copy", dataset, f"s3:{BUCKET}/set")
            relay = Relay(servers.s3)
            settings = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
            settings |= servers.rclone_settings(relay.port) | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.port}"}
            settings |= {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY, "HOME": scratch}
            address, rlens = f"s3://{BUCKET}/set", programs / "rlens"
            jobs: dict[str, list[str | Path]] = {
                "Launch to the first screen": [programs / "window_bench", "--first-screen", address],
                "rlens verify": [rlens, "verify", address, "--no-cache"],
                "rclone cat": [tools / "conda/bin/rclone", "cat", f"s3:{BUCKET}/set"],
                "rlens stats, the first time": [rlens, "stats", address, "--no-cache"],
                "rlens stats, again": [rlens, "stats", address],
                "rlens show --record, again": [rlens, "show", address, "--record", "5000"],
            }
            for title, command in jobs.items():
                runs = []
                for _ in range(RUNS):
                    relay.requests, relay.replies = [], []
                    start = time.perf_counter()
                    subprocess.run(command, env=settings, check=True, stdout=subprocess.DEVNULL)
                    runs.append((time.perf_counter() - start, len(relay.requests), sum(relay.replies)))
                seconds, requests, fetched = sorted(runs)[RUNS // 2]
                print(f"{title:30}{seconds:7.2f} s{requests:6} requests{fetched / size:9.2%} of the bytes", flush=True)
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
