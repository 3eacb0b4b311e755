"""Compares recordlens-beam, on Beam's local runner, with plain rlens.

Usage: test_beam.py RLENS TOOLS BEAM

BEAM is a Python environment with Apache Beam and packaging/beam.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from servers import ACCESS_KEY, BUCKET, SECRET_KEY, Servers

RLENS, TOOLS, BEAM = (Path(argument).absolute() for argument in sys.argv[1:4])
Outcome = subprocess.CompletedProcess[str]


def files_in(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class OnTheLocalRunner(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="recordlens-beam-"))
        self.addCleanup(shutil.rmtree, self.home)
        self.settings = {"HOME": str(self.home), "PATH": f"{RLENS.parent}:{os.defpath}", "PYTHONDONTWRITEBYTECODE": "1"}
        self.settings |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
        self.call(RLENS, "demo", "demo").check_returncode()

    def call(self, *command: str | Path) -> Outcome:
        return subprocess.run(command, env=self.settings, cwd=self.home, capture_output=True, text=True, check=False)

    def beam(self, *arguments: str) -> Outcome:
        return self.call(BEAM / "bin/recordlens-beam", *arguments)

    def test_an_audit_and_statistics_are_those_of_one_machine(self) -> None:
        for command, own in {
            ("audit", "demo", "--profile", "tfds"): [
                "--parts=3",
                "--direct_num_workers",
                "2",
                "--direct_running_mode=multi_threading",
            ],
            ("stats", "demo", "--where", "boxes > 1"): ["--parts", "3", "--rounds", "1"],
        }.items():
            plain = self.call(RLENS, *command, "--json")
            found = self.beam(*command, "-o", "result", *own)
            self.assertEqual(found.stdout, f"Wrote result/{command[0]}.json\n", found.stderr)
            self.assertEqual(found.returncode, plain.returncode)
            self.assertEqual((self.home / f"result/{command[0]}.json").read_text(), plain.stdout)

    def test_an_export_has_the_same_bytes_and_leaves_nothing_else(self) -> None:
        steps = ["--fix", "all", "--rename", "_data_augmentation", "-old", "--split", "a=0.7,b=0.3", "--shards", "3"]
        command = ["export", "demo", *steps, "--shuffle", "1", "-o", "out", "--json"]
        plain = self.call(RLENS, *command)
        (self.home / "out").rename(self.home / "plain")
        found = self.beam(*command, "--parts", "3")
        self.assertEqual((found.returncode, found.stdout), (0, plain.stdout), found.stderr)
        self.assertTrue(files_in(self.home / "out") == files_in(self.home / "plain"))
        self.assertEqual(list(self.home.glob("out?*")), [])
        dry = ["export", "demo", "-o", "none", "--dry-run"]
        self.assertEqual(self.beam(*dry, "--rounds", "1").stdout, self.call(RLENS, *dry, "--json").stdout)

    def test_a_failure_is_told_in_the_words_of_rlens_and_writes_nothing(self) -> None:
        shard = max((self.home / "demo").glob("*record*"), key=lambda path: path.stat().st_size)
        spoilt = bytearray(shard.read_bytes())
        spoilt[len(spoilt) // 2] ^= 1
        shard.write_bytes(spoilt)
        said = self.call(RLENS, "export", "demo", "-o", "out").stderr.splitlines()[-1].removeprefix("rlens")
        found = self.beam("export", "demo", "-o", "out")
        self.assertEqual((found.returncode, found.stderr.splitlines()[-1]), (2, f"recordlens-beam{said}"))
        self.assertNotIn("Traceback", found.stderr)
        self.assertEqual(list(self.home.glob("out*")), [])

    def test_buckets_are_read_and_written(self) -> None:
        servers = Servers(TOOLS, self.home / "servers")
        self.addCleanup(servers.stop)
        servers.upload(self.home / "demo", "demo")
        self.settings |= {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}
        self.settings |= {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{servers.s3}"}
        self.settings |= {"STORAGE_EMULATOR_HOST": f"http://127.0.0.1:{servers.gcs}"}
        steps = ["--fix", "all", "--shards", "3", "--shuffle", "1"]
        self.call(RLENS, "export", "demo", "-o", "plain", *steps).check_returncode()
        for root in (f"s3://{BUCKET}", f"gs://{BUCKET}"):
            audit = self.beam("audit", f"{root}/demo", "-o", f"{root}/audit", "--json", "--parts", "3")
            self.assertEqual(audit.stdout, self.call(RLENS, "audit", f"{root}/demo", "--json").stdout, audit.stderr)
            export = self.beam("export", f"{root}/demo", "-o", f"{root}/out", "--parts", "3", *steps)
            self.assertEqual(export.returncode, 0, export.stderr)
            self.assertEqual(self.call(RLENS, "diff", "plain", f"{root}/out").returncode, 0)
        self.assertEqual(servers.rclone("lsf", f"s3:{BUCKET}").split(), ["audit/", "demo/", "out/"])
        servers.rclone("copy", f"s3:{BUCKET}/out", self.home / "out")
        self.assertTrue(files_in(self.home / "out") == files_in(self.home / "plain"))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
