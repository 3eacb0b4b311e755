"""Runs rlens against real servers on loopback.

Usage: test_buckets.py RLENS TOOLS [TEST...]
"""

import base64
import filecmp
import json
import os
import random
import re
import shutil
import ssl
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qs

from proxy import Reply, Request, Server
from servers import ACCESS_KEY, BUCKET, SECRET_KEY, Servers
from web import serve_folder

RLENS, TOOLS = (Path(argument).resolve() for argument in sys.argv[1:3])
FIXTURES = Path(__file__).parents[1] / "fixtures/data"
Outcome = subprocess.CompletedProcess[str]

work: Path
servers: Servers


def run_rlens(home: Path, settings: dict[str, str], *arguments: str | Path) -> Outcome:
    # No test may reach for this machine's own credentials or metadata service.
    plain = {"HOME": str(home), "TMPDIR": str(work), "AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
    command = [RLENS, *arguments]
    return subprocess.run(command, env=plain | settings, cwd=home, capture_output=True, text=True, check=False)


def setUpModule() -> None:
    global work, servers
    work = Path(tempfile.mkdtemp(prefix="recordlens-servers-"))
    unittest.addModuleCleanup(shutil.rmtree, work)
    servers = Servers(TOOLS, work)
    unittest.addModuleCleanup(servers.stop)
    sets = work / "sets"
    for name in ("detection", "gzip", "tfds", "tensors", "array_record"):
        shutil.copytree(FIXTURES / name, sets / name)
    shutil.copytree(FIXTURES / "detection", sets / "odd näme+&=%41")
    run_rlens(work, {}, "demo", sets / "demo").check_returncode()
    for name, options in {
        "yolo": ["--format", "yolo", "--where", "record < 30"],
        "coco": ["--format", "coco", "--where", "record < 30"],
        "indexed": ["--index"],
        "shards": ["--shards", "30"],
    }.items():
        run_rlens(work, {}, "export", sets / "demo", "-o", sets / name, *options).check_returncode()
    shutil.copytree(FIXTURES / "detection", sets / "damaged")
    spoilt = bytearray((sets / "damaged/train.tfrecord").read_bytes()[:-9])
    spoilt[100] ^= 1
    (sets / "damaged/train.tfrecord").write_bytes(spoilt)
    (sets / "spec.json").write_text(run_rlens(work, {}, "spec", sets / "tfds", "--json").stdout)
    servers.upload(sets, "sets")


class WithProxies(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(tempfile.mkdtemp(dir=work))
        self.s3, self.gcs = self.start(upstream=servers.s3), self.start(upstream=servers.gcs)
        self.web = self.start(lambda request: serve_folder(work, request))
        self.roots = {"s3": f"s3://{BUCKET}", "gs": f"gs://{BUCKET}", "web": self.web.url}
        self.proxies = {"s3": self.s3, "gs": self.gcs, "web": self.web}
        self.settings = {"AWS_ENDPOINT_URL": self.s3.url, "STORAGE_EMULATOR_HOST": self.gcs.url}
        self.settings |= {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}

    def start(self, intercept: Callable[[Request], Reply | None] = lambda _: None, upstream: int = 0) -> Server:
        server = Server(upstream, intercept)
        self.addCleanup(server.stop)
        return server

    def rlens(self, *arguments: str | Path, status: int | None = None, **settings: str) -> Outcome:
        outcome = run_rlens(self.home, self.settings | settings, *arguments)
        if status is not None:
            self.assertEqual(outcome.returncode, status, outcome.stderr)
        return outcome

    def result(self, root: str | Path, command: str) -> tuple[int, str]:
        """Its status and output, with "@" for the place of the datasets."""
        outcome = self.rlens(*[word.replace("@/", f"{root}/sets/") for word in command.split("|")])
        return outcome.returncode, outcome.stdout.replace(f"{root}/sets", "@").replace("%C3%A4", "ä")

    def keys(self, kind: str, prefix: str) -> list[str]:
        if kind == "s3":
            return sorted(servers.rclone("lsf", "-R", "--files-only", f"s3:{BUCKET}/{prefix}").split())
        listing = self.gcs.forward(Request("GET", f"/storage/v1/b/{BUCKET}/o?prefix={prefix}/", {}, b""))
        return sorted(item["name"].removeprefix(f"{prefix}/") for item in json.loads(listing.body).get("items", []))

    def assert_holds(self, kind: str, prefix: str, folder: Path) -> None:
        names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
        self.assertEqual(self.keys(kind, prefix), names)
        copy = Path(tempfile.mkdtemp(dir=work))
        if kind == "s3":
            servers.rclone("copy", f"s3:{BUCKET}/{prefix}", copy)
        for name in names:
            if kind == "s3":
                self.assertTrue(filecmp.cmp(copy / name, folder / name, shallow=False), name)
            else:
                path = f"/storage/v1/b/{BUCKET}/o/{prefix}/{name}?alt=media"
                self.assertTrue(
                    self.gcs.forward(Request("GET", path, {}, b"")).body == (folder / name).read_bytes(), name
                )


class Reading(WithProxies):
    def test_every_command_gives_what_it_gives_on_disk(self) -> None:
        commands = [
            f"{command}|@/{name}|--json"
            for name in ("demo", "gzip", "tfds", "array_record", "yolo", "coco", "damaged", "indexed")
            for command in ("info", "verify", "stats", "audit", "spec", "show|--record|1", "export|--dry-run")
        ]
        commands += [
            "info|@/demo/train-*|--json",
            "info|@/demo/train@2|--json",
            "info|@/{detection,gzip}/*record*|--json",
            "show|@/gzip|--label-map|@/demo/label_map.pbtxt|--where|boxes > 1",
            "eval|@/demo|--predictions|@/demo/predictions.json|--json",
            "suspects|@/demo|--predictions|@/demo/predictions.json|--json",
            "diff|@/demo|@/shards|--json",
            "parse|@/tfds|--spec|@/spec.json|--json",
            "tensor|@/detection|--record|0|--key|image/object/bbox/xmin|--json",
            "import|@/coco|--dry-run|--json",
        ]
        for command in commands:
            expected = self.result(work, command)
            self.assertTrue(expected[0] < 2 or "damaged" in command, (command, expected))
            for kind, root in self.roots.items():
                with self.subTest(kind=kind, command=command):
                    self.assertEqual(self.result(root, command), expected)

    def test_keys_may_have_any_characters(self) -> None:
        command = "info|@/odd näme+&=%41|--json"
        for kind in ("s3", "gs"):
            self.assertEqual(self.result(self.roots[kind], command), self.result(work, command))

    def test_a_web_server_need_not_list_its_files(self) -> None:
        self.web.intercept = lambda request: serve_folder(work, request, indexes=False)
        command = "stats|@/demo/train@2|--json"
        self.assertEqual(self.result(self.web.url, command), self.result(work, command))

    def test_listings_are_read_to_their_last_page(self) -> None:
        many = self.home / "many"
        many.mkdir()
        for number in range(1010):
            (many / f"{number}.jpg").touch()
        shutil.copy(FIXTURES / "detection/train.tfrecord", many / "z.tfrecord")
        servers.rclone("copy", "--transfers", "16", many, f"s3:{BUCKET}/many")
        self.assertEqual(json.loads(self.rlens("info", f"s3://{BUCKET}/many", "--json").stdout)["records"], 6)

        def in_pages_of_two(request: Request) -> Reply | None:
            if "/o?" not in request.path:
                return None
            path, _, token = request.path.partition("&pageToken=")
            listing = json.loads(self.gcs.forward(Request("GET", path, {}, b"")).body)
            items, first = listing.get("items", []), int(token or 0)
            listing["items"] = items[first : first + 2]
            if first + 2 < len(items):
                listing["nextPageToken"] = str(first + 2)
            return Reply(200, json.dumps(listing).encode())

        self.gcs.intercept = in_pages_of_two
        self.assertEqual(
            self.result(self.roots["gs"], "info|@/shards|--json"), self.result(work, "info|@/shards|--json")
        )

    def test_a_scan_fetches_each_byte_once_and_reopening_fetches_none(self) -> None:
        size = sum(path.stat().st_size for path in (work / "sets/demo").glob("*.tfrecord"))
        fetched = []
        for _ in range(2):
            self.s3.log.clear()
            self.rlens("audit", f"s3://{BUCKET}/sets/demo", status=1)
            fetched.append(sum(request.sent for request in self.s3.log if ".tfrecord" in request.path))
        self.assertEqual(fetched[0], size)
        self.assertLess(fetched[1], size / 3)  # what the findings are worded from
        self.s3.log.clear()
        self.rlens("show", f"s3://{BUCKET}/sets/demo", "--record", "250", status=0)
        self.assertLessEqual(sum("range" in request.headers for request in self.s3.log), 1)

    def test_an_index_file_spares_the_scan(self) -> None:
        self.rlens("show", f"s3://{BUCKET}/sets/indexed", "--record", "140", "--no-cache", status=0)
        self.assertTrue(any(".idx" in request.path for request in self.s3.log))

    def test_an_object_that_changes_while_it_is_read_is_reported(self) -> None:
        for kind in ("s3", "gs"):
            servers.upload(work / "sets/demo", f"changing-{kind}")
            other = self.home / kind
            other.mkdir()
            shutil.copy(work / "sets/demo/val.tfrecord", other / "train-00001-of-00002.tfrecord")

            def replace(request: Request, kind: str = kind, other: Path = other) -> None:
                if "00001-of" in request.path and not request.headers.get("range", "bytes=0-").startswith("bytes=0-"):
                    servers.upload(other, f"changing-{kind}")

            self.proxies[kind].intercept = replace
            outcome = self.rlens("verify", f"{self.roots[kind]}/changing-{kind}", "--json", status=2)
            self.assertEqual(json.loads(outcome.stdout)["error"]["code"], "source-changed")

    def test_a_failed_listing_is_not_taken_for_a_missing_label_map(self) -> None:
        self.s3.intercept = lambda request: Reply(503) if "prefix=sets%2F" in request.path else None
        path = f"s3://{BUCKET}/sets/demo/val.tfrecord"
        self.assertIn("HTTP 503", self.rlens("stats", path, status=2, RECORDLENS_MAX_ATTEMPTS="2").stderr)


class Faults(WithProxies):
    def test_each_run_gives_the_right_result_or_a_clear_error(self) -> None:
        commands = ["verify|@/demo|--json", "audit|@/gzip|--json", "stats|@/yolo|--json", "audit|@/damaged|--json"]
        commands += ["show|@/array_record|--limit|9", "audit|@/tfds|--json", "export"]
        expected = {command: self.result(work, command) for command in commands[:-1]}
        self.rlens("export", work / "sets/detection", "--shards", "2", "-o", self.home / "copy", status=0)
        tally = {"right": 0, "error": 0}
        for seed in range(int(os.environ.get("RECORDLENS_SEEDS", 200))):
            chance = random.Random(seed)
            command = chance.choice(commands)
            kind = chance.choice(["s3", "gs"] if command == "export" else list(self.roots))
            proxy, root = self.proxies[kind], self.roots[kind]
            proxy.random, proxy.fault_rate = chance, chance.choice([0.05, 0.15, 0.3])
            self.settings["RECORDLENS_MAX_ATTEMPTS"] = chance.choice("1239")
            if seed % 5 == 0:  # otherwise what a faulty run has cached is put to the test too
                shutil.rmtree(self.home / ".cache", ignore_errors=True)
            target = f"faults/{seed}"
            export = f"export|@/detection|--shards|2|-o|{root}/{target}|--json"
            status, output = self.result(root, export if command == "export" else command)
            proxy.fault_rate = 0
            with self.subTest(seed=seed, kind=kind, command=command):
                tally["error" if status == 2 else "right"] += 1
                if status == 2 and "--json" in (export if command == "export" else command):
                    self.assertRegex(json.loads(output)["error"]["message"], r"after \d attempt")
                elif status == 2:
                    self.assertTrue(expected[command][1].startswith(output))
                elif command == "export":
                    self.assert_holds(kind, target, self.home / "copy")
                else:
                    self.assertEqual((status, output), expected[command])
                if status == 2 and command == "export" and (keys := self.keys(kind, target)):
                    if "recordlens-unfinished" not in keys:  # only the reply to the removal of that mark was lost
                        self.assert_holds(kind, target, self.home / "copy")
        print(tally)
        self.assertGreater(tally["right"], tally["error"])
        self.assertGreater(tally["error"], 0)


class Writing(WithProxies):
    def large_dataset(self) -> Path:
        (self.home / "large").mkdir()
        (self.home / "large/train.tfrecord").write_bytes((work / "sets/demo/val.tfrecord").read_bytes() * 16)
        return self.home / "large"

    def test_an_export_goes_up_in_parts_with_its_manifest_last(self) -> None:
        source = self.large_dataset()
        self.rlens("export", source, "-o", self.home / "copy", status=0)
        for kind in ("s3", "gs"):
            proxy = self.proxies[kind]
            proxy.fault_rate = 0.15
            self.rlens("export", source, "-o", f"{self.roots[kind]}/large", status=0)
            proxy.fault_rate = 0
            self.assert_holds(kind, "large", self.home / "copy")
            writes = [request for request in proxy.log if request.method in ("PUT", "POST")]
            self.assertLessEqual(max(len(request.body) for request in writes), 8 << 20)
            self.assertIn(".recordlens-export", writes[-1].path)

    def test_sources_and_other_files_are_never_overwritten(self) -> None:
        for kind in ("s3", "gs"):
            root = self.roots[kind]
            for target in ("sets/shards", "sets/shards/inside", "sets", "sets/gzip"):
                outcome = self.rlens("export", f"{root}/sets/shards", "-o", f"{root}/{target}", "--force", "--json")
                self.assertEqual(json.loads(outcome.stdout)["error"]["code"], "output-refused", target)
            self.assertFalse([request for request in self.proxies[kind].log if request.method not in ("GET", "HEAD")])
        self.assertIn("can only be read", self.rlens("export", work / "sets/gzip", "-o", self.web.url + "/x").stderr)

    def test_an_earlier_export_is_replaced_only_by_force(self) -> None:
        self.rlens("export", work / "sets/yolo", "-o", self.home / "copy", status=0)
        for kind in ("s3", "gs"):
            target = f"{self.roots[kind]}/again"
            self.rlens("export", work / "sets/detection", "--shards", "3", "-o", target, status=0)
            self.rlens("export", f"{self.roots[kind]}/sets/yolo", "-o", target, status=2)
            self.rlens("export", f"{self.roots[kind]}/sets/yolo", "-o", target, "--force", status=0)
            self.assert_holds(kind, "again", self.home / "copy")

    def test_a_failed_export_leaves_nothing_or_is_marked(self) -> None:
        source = self.large_dataset()
        self.s3.intercept = lambda request: Reply(403) if "partNumber=2" in request.path else None
        self.assertIn("access is denied", self.rlens("export", source, "-o", f"s3://{BUCKET}/failed", status=2).stderr)
        self.assertEqual(self.keys("s3", "failed"), [])
        uploads = json.loads(servers.rclone("backend", "list-multipart-uploads", f"s3:{BUCKET}/failed/train.tfrecord"))
        self.assertFalse(uploads[BUCKET])

        def is_refused(request: Request) -> bool:
            return request.method == "DELETE" or (request.method == "PUT" and "00001-of" in request.path)

        self.s3.intercept = lambda request: Reply(403) if is_refused(request) else None
        export: list[str | Path] = ["export", work / "sets/detection", "--shards", "2", "-o", f"s3://{BUCKET}/failed"]
        self.assertIn("left unfinished", self.rlens(*export, status=2).stderr)
        self.s3.intercept = lambda _: None
        self.assertIn("was interrupted", self.rlens("verify", f"s3://{BUCKET}/failed", status=1).stdout)
        self.rlens(*export, status=0)
        self.rlens("verify", f"s3://{BUCKET}/failed", status=0)


class Secrets(WithProxies):
    DEMO = f"s3://{BUCKET}/sets/detection"

    def without_keys(self) -> None:
        del self.settings["AWS_ACCESS_KEY_ID"], self.settings["AWS_SECRET_ACCESS_KEY"]

    def assert_nowhere(self, secret: str, *outcomes: Outcome) -> None:
        for outcome in outcomes:
            self.assertNotIn(secret, outcome.stdout + outcome.stderr)
        for path in self.home.rglob("*"):
            self.assertFalse(path.is_file() and secret.encode() in path.read_bytes(), path)

    def test_aws_profiles(self) -> None:
        self.without_keys()
        self.assertIn("access is denied", self.rlens("info", self.DEMO, status=2).stderr)
        (self.home / ".aws").mkdir()
        keys = f"aws_access_key_id = {ACCESS_KEY}\r\naws_secret_access_key={SECRET_KEY}\r\n"
        (self.home / ".aws/credentials").write_text(f"[default]\naws_access_key_id = wrong\n\n[work]\r\n{keys}")
        (self.home / "keys").write_text(
            json.dumps({"Version": 1, "AccessKeyId": ACCESS_KEY, "SecretAccessKey": SECRET_KEY})
        )
        (self.home / ".aws/config").write_text(f'[profile tool]\ncredential_process = /bin/cat "{self.home}/keys"\n')
        self.rlens("info", self.DEMO, status=0, AWS_PROFILE="work")
        self.rlens("info", self.DEMO, status=0, AWS_PROFILE="tool")
        self.assertIn('no AWS profile "lost"', self.rlens("info", self.DEMO, status=2, AWS_PROFILE="lost").stderr)

    def test_the_metadata_service_is_asked_only_after_a_refusal(self) -> None:
        def as_aws(request: Request) -> Reply:
            if request.method == "PUT":
                return Reply(200, b"session")
            if request.headers.get("x-aws-ec2-metadata-token") != "session":
                return Reply(401)
            keys = {"AccessKeyId": ACCESS_KEY, "SecretAccessKey": SECRET_KEY, "Expiration": "2099-01-01T00:00:00Z"}
            return Reply(200, json.dumps(keys).encode() if request.path.endswith("/role") else b"role")

        mock = self.start(as_aws)
        self.settings["AWS_EC2_METADATA_SERVICE_ENDPOINT"] = mock.url
        self.rlens("info", self.DEMO, status=0, AWS_EC2_METADATA_DISABLED="false")
        self.rlens("info", f"gs://{BUCKET}/sets/detection", status=0, NO_GCE_CHECK="", GCE_METADATA_HOST=mock.url[7:])
        self.without_keys()
        self.rlens("info", self.DEMO, status=2)
        self.assertEqual(mock.log, [])
        self.s3.log.clear()
        self.assert_nowhere(SECRET_KEY, self.rlens("info", self.DEMO, status=0, AWS_EC2_METADATA_DISABLED="false"))
        self.assertNotIn("authorization", self.s3.log[0].headers)

    def test_google_tokens_are_fetched_and_renewed(self) -> None:
        key = self.home / "key.pem"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        uses: dict[str, int] = {}

        def decoded(text: str) -> bytes:
            return base64.urlsafe_b64decode(text + "==")

        def give_token(request: Request) -> Reply:
            form = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
            is_known = form.get("refresh_token") == "1/fresh" or request.headers.get("metadata-flavor") == "Google"
            if "assertion" in form:
                signed, _, signature = form["assertion"].rpartition(".")
                sign = ["openssl", "dgst", "-sha256", "-sign", str(key)]
                is_known = subprocess.run(
                    sign, input=signed.encode(), capture_output=True, check=True
                ).stdout == decoded(signature)
                is_known &= json.loads(decoded(signed.split(".")[1]))["aud"] == oauth.url
            uses[token := f"token-{len(uses)}"] = 0
            return (
                Reply(200, json.dumps({"access_token": token, "expires_in": 3600}).encode()) if is_known else Reply(400)
            )

        def guard(request: Request) -> Reply | None:
            token = request.headers.get("authorization", "").removeprefix("Bearer ")
            if token not in uses or uses[token] == 4:
                return Reply(401)
            uses[token] += 1
            return None

        oauth = self.start(give_token)
        self.gcs.intercept = guard
        dataset = f"gs://{BUCKET}/sets/detection"
        file = Path(tempfile.mkdtemp(dir=work)) / "application_default_credentials.json"
        self.assertIn("access is denied", self.rlens("info", dataset, status=2).stderr)
        self.rlens("verify", dataset, status=0, NO_GCE_CHECK="", GCE_METADATA_HOST=oauth.url[7:])
        file.write_text(json.dumps({"type": "authorized_user", "refresh_token": "1/fresh", "token_uri": oauth.url}))
        self.assert_nowhere("token-", self.rlens("verify", dataset, status=0, CLOUDSDK_CONFIG=str(file.parent)))
        file.write_text(json.dumps({"type": "service_account", "private_key": key.read_text(), "token_uri": oauth.url}))
        self.rlens("verify", dataset, status=0, GOOGLE_APPLICATION_CREDENTIALS=str(file))
        self.assertGreater(len(uses), 3)

    def test_no_secret_follows_a_redirect(self) -> None:
        def to_the_web(request: Request) -> Reply | None:
            path = request.path.removeprefix(f"/{BUCKET}").partition("?")[0]
            return Reply(307, headers={"location": self.web.url + path}) if "range" in request.headers else None

        def unversioned(request: Request) -> Reply:
            reply = serve_folder(work, request)
            reply.headers.pop("etag", "")
            return reply

        self.web.intercept = unversioned
        self.s3.intercept = to_the_web
        self.rlens("verify", self.DEMO, status=0)
        front = self.start(lambda request: to_the_web(request) or Reply(404))
        address = front.url.replace("//", "//user:hush-word@") + "/sets/detection/train.tfrecord?signature=hush-query"
        outcomes = [self.rlens(*words, address, status=0) for words in (["info", "--json"], ["spec", "--python"])]
        outcomes.append(self.rlens("export", address, "--drop", "record = 0", "-o", "out", status=0))
        outcomes.append(self.rlens("info", address.replace("train", "lost"), "--label-map", address, status=2))
        self.assert_nowhere("hush", *outcomes)
        self.assertTrue(
            any("hush-query" in request.path and "authorization" in request.headers for request in front.log)
        )
        self.assertFalse([request for request in self.web.log if re.search("hush|authorization|x-amz", repr(request))])

    def test_a_certificate_is_verified(self) -> None:
        pem = self.home / "server.pem"
        make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()
        subprocess.run([*make, "-keyout", pem, "-out", pem], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        self.web.socket = context.wrap_socket(self.web.socket, server_side=True)
        address = self.web.url.replace("http", "https") + "/sets/detection"
        self.assertIn("certificate", self.rlens("info", address, status=2).stderr)
        self.rlens("info", address, status=0, SSL_CERT_FILE=str(pem))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
