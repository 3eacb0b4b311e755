"""Audits and exports a dataset in MinIO on a Spark cluster on loopback, and kills one of its two workers each time.

Usage: PYTHON spark_trial.py RLENS TOOLS DATASET

PYTHON is an environment with beam-pyspark-runner and packaging/beam, and Java is installed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import pyspark
from servers import ACCESS_KEY, BUCKET, SECRET_KEY, Servers, free_port

RLENS, TOOLS, DATASET = (Path(argument).resolve() for argument in sys.argv[1:4])
ROOT = f"s3://{BUCKET}"
PATIENCE = 900


def kill_with_children(process: psutil.Process) -> None:
    for each in [process, *process.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            each.send_signal(signal.SIGKILL)


@contextlib.contextmanager
def cluster(settings: dict[str, str], folder: Path) -> Iterator[list[psutil.Process]]:
    """Gives the workers, and adds to `settings` where the master is."""

    def start(kind: str, *arguments: str) -> psutil.Process:
        program = Path(pyspark.__file__).parent / "bin/spark-class"
        command = [str(program), f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1", "--webui-port", "0"]
        quiet = subprocess.DEVNULL
        return psutil.Popen([*command, *arguments], env=settings, cwd=folder, stdout=quiet, stderr=quiet)

    port = str(free_port())
    master = f"spark://127.0.0.1:{port}"
    processes = [start("master.Master", "--port", port)]
    try:
        time.sleep(5)
        for name in ("one", "two"):
            processes.append(start("worker.Worker", "-c", "1", "-m", "2G", "-d", str(folder / name), master))
        options = "--conf spark.default.parallelism=4 --conf spark.ui.enabled=false"
        settings["PYSPARK_SUBMIT_ARGS"] = f"--master {master} {options} pyspark-shell"
        yield processes[1:]
    finally:
        for process in processes:
            if process.is_running():
                kill_with_children(process)


def is_making(worker: psutil.Process, work: str) -> bool:
    for child in worker.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            command = child.cmdline()
            if command[1:2] == ["part"] and command[-1].startswith(work):
                return True
    return False


def run_on_spark(command: list[str], work: str, settings: dict[str, str], folder: Path) -> bytes:
    """Kills a worker in the midst of a part of that work, once the other has been seen at it too."""
    program = Path(sys.executable).parent / "recordlens-beam"
    runner = ["--runner", "beam_pyspark_runner.pyspark_runner.PySparkRunner", "--rlens", str(RLENS), "--json"]
    with cluster(settings, folder) as (survivor, victim), tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        job = psutil.Popen([str(program), *command, *runner], env=settings, cwd=folder, stdout=output)
        try:
            for worker in (survivor, victim):
                while not is_making(worker, work):
                    assert job.poll() is None and time.perf_counter() < start + PATIENCE, "a worker had no part"
                    time.sleep(0.02)
            kill_with_children(victim)
            killed = time.perf_counter() - start
            status = job.wait(PATIENCE)
        finally:
            if job.poll() is None:
                kill_with_children(job)
        print(f"{command[0]}: killed one at {killed:.0f} s; status {status} at {time.perf_counter() - start:.0f} s")
        output.seek(0)
        return output.read()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        servers = Servers(TOOLS, folder)
        try:
            servers.rclone("copy", DATASET, f"s3:{BUCKET}/set")
            settings = {"HOME": scratch, "PATH": os.environ["PATH"], "PYSPARK_PYTHON": sys.executable}
            settings |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_HOME": str(Path(pyspark.__file__).parent)}
            settings |= {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{servers.s3}", "AWS_EC2_METADATA_DISABLED": "true"}
            settings |= {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}

            def plain(*command: str) -> bytes:
                arguments = [str(RLENS), *command, "--no-cache", "--json"]
                return subprocess.run(arguments, env=settings, stdout=subprocess.PIPE, check=False).stdout

            audit = ["audit", f"{ROOT}/set"]
            found = run_on_spark([*audit, "-o", f"{ROOT}/audit"], "audit", settings, folder)
            assert found == plain(*audit), "the audits differ"

            export = ["export", f"{ROOT}/set", "--rename", "_data_augmentation", "", "--shards", "8", "--shuffle", "1"]
            found = run_on_spark([*export, "-o", f"{ROOT}/out"], "write", settings, folder)
            assert found == plain(*export, "-o", f"{ROOT}/plain").replace(b"/plain/", b"/out/"), "the reports differ"
            servers.rclone("check", "--download", f"s3:{BUCKET}/plain", f"s3:{BUCKET}/out")
            print("The findings and the exported bytes are those of plain rlens.")
        finally:
            servers.stop()


if __name__ == "__main__":
    main()
