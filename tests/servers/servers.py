"""Real servers on loopback: MinIO for S3 and for plain HTTP, and an emulator of Google Cloud Storage."""

import http.client
import os
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

ACCESS_KEY = "test-access-key"
SECRET_KEY = "test-secret-key"
BUCKET = "data"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def call(port: int, method: str, path: str, body: bytes | None = None) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request(method, path, body, {"Content-Type": "application/json"})
        return connection.getresponse().status
    finally:
        connection.close()


class Servers:
    """`tools` is the folder that `./dev test` installs them in. Files get there by rclone and by plain requests."""

    def __init__(self, tools: Path, folder: Path) -> None:
        self.tools = tools
        self.s3, self.gcs = free_port(), free_port()
        (folder / "minio").mkdir(parents=True)
        settings = {"MINIO_ROOT_USER": ACCESS_KEY, "MINIO_ROOT_PASSWORD": SECRET_KEY, "HOME": str(folder)}
        settings |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "MINIO_CI_CD": "on", "PATH": os.environ["PATH"]}
        commands = [
            [str(tools / "conda/bin/minio"), "server", "--address", f"127.0.0.1:{self.s3}", str(folder / "minio")],
            [str(tools / "python/bin/gcp-storage-emulator"), "start", "--host", "127.0.0.1", "--port", str(self.gcs)]
            + ["--in-memory", "--default-bucket", BUCKET],
        ]
        quiet = subprocess.DEVNULL
        self.processes = [subprocess.Popen(c, env=settings, cwd=folder, stdout=quiet, stderr=quiet) for c in commands]
        try:
            self.await_reply(self.s3, "/minio/health/cluster")
            self.await_reply(self.gcs, f"/storage/v1/b/{BUCKET}")
            self.rclone("mkdir", f"s3:{BUCKET}")
        except BaseException:
            self.stop()
            raise

    @staticmethod
    def await_reply(port: int, path: str) -> None:
        for _ in range(1200):
            try:
                if call(port, "GET", path) == 200:
                    return
            except OSError:
                pass
            time.sleep(0.05)
        raise TimeoutError(f"no server answers at {path}")

    def stop(self) -> None:
        for process in self.processes:
            process.kill()
            process.wait()

    def rclone_settings(self, port: int) -> dict[str, str]:
        names = ("TYPE", "PROVIDER", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ENDPOINT")
        values = ("s3", "Minio", ACCESS_KEY, SECRET_KEY, f"http://127.0.0.1:{port}")
        settings = {f"RCLONE_CONFIG_S3_{name}": value for name, value in zip(names, values, strict=True)}
        return settings | {"RCLONE_CONFIG": os.devnull, "AWS_EC2_METADATA_DISABLED": "true"}

    def rclone(self, *arguments: str | Path) -> str:
        command = [self.tools / "conda/bin/rclone", *arguments]
        return subprocess.run(
            command, env=self.rclone_settings(self.s3), check=True, capture_output=True
        ).stdout.decode()

    def upload(self, folder: Path, prefix: str) -> None:
        """To both buckets."""
        self.rclone("copy", folder, f"s3:{BUCKET}/{prefix}")
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            name = quote(f"{prefix}/{file.relative_to(folder)}", safe="")
            connection = http.client.HTTPConnection("127.0.0.1", self.gcs)
            path = f"/upload/storage/v1/b/{BUCKET}/o?uploadType=media&name={name}"
            connection.request("POST", path, file.read_bytes(), {"Content-Type": "application/octet-stream"})
            assert connection.getresponse().status == 200
            connection.close()
