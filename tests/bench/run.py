"""Time RecordLens and TensorFlow in turn, and print medians and ratios. `./dev bench` runs this."""

import argparse
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
QUIET = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3", "CUDA_VISIBLE_DEVICES": ""}
# job, dataset, and how many times faster than TensorFlow it is meant to be
RACES = [
    ("verify", "photos", 3),
    ("verify", "many", 5),
    ("verify", "gzip", 1.7),
    ("stats", "photos", 10),
    ("stats", "many", 5),
    ("render", "photos", 1.2),
    ("rename", "photos", 3.3),
    ("rename", "many", 8),
    ("launch", "photos", 10),
    ("launch", "many", 10),
]


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), env=QUIET, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def seconds_of(*command: object) -> float:
    started = time.perf_counter()
    run(*command)
    return time.perf_counter() - started


def time_ours(programs: Path, job: str, dataset: Path, output: Path) -> float:
    if job == "launch":
        return seconds_of(programs / "window_bench", "--first-screen", dataset)
    arguments = {
        "render": ["render", "-o", output, "--size", 160, "--limit", 2000],
        "rename": ["export", "-o", output, "--rename", "_data_augmentation", ""],
    }.get(job, [job])
    return seconds_of(programs / "rlens", *arguments, dataset, "--no-cache")


def time_tensorflow(job: str, dataset: Path, output: Path) -> float:
    if job == "launch":
        return seconds_of(sys.executable, "-c", "import tensorflow")
    return float(run(sys.executable, HERE / "tensorflow_jobs.py", job, dataset, output))


def race(options: argparse.Namespace, scratch: Path) -> None:
    print(f"{'Job':8}{'Data':8}{'TensorFlow':>12}{'RecordLens':>12}{'Ratio':>8}{'Target':>8}")
    for job, name, target in RACES:
        if options.only and job not in options.only:
            continue
        dataset, output = options.data / name, scratch / "output"
        run(options.programs / "rlens", "verify", dataset)  # warms the page cache
        ours, theirs = [], []
        for _ in range(options.runs):
            ours.append(time_ours(options.programs, job, dataset, output))
            shutil.rmtree(output, ignore_errors=True)
            theirs.append(time_tensorflow(job, dataset, output))
            shutil.rmtree(output, ignore_errors=True)
        we, they = statistics.median(ours), statistics.median(theirs)
        verdict = "" if they / we >= target else "  missed"
        print(f"{job:8}{name:8}{they:10.2f} s{we:10.2f} s{they / we:8.1f}{target:8}{verdict}", flush=True)


def main() -> None:
    jobs = [*dict.fromkeys(job for job, _, _ in RACES), "window", "slices"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--data", type=Path, required=True, help="where the datasets (3.6 GB) are made, once")
    parser.add_argument("--photos", type=Path, help="a folder of JPEG files to make them from (default: drawn ones)")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=jobs)
    options = parser.parse_args()
    if not importlib.util.find_spec("tensorflow"):
        sys.exit(f"{sys.executable} has no TensorFlow. Name a Python that has: PYTHON=PATH ./dev bench")
    run(sys.executable, HERE / "make_data.py", options.data, *filter(None, [options.photos]))
    # Written to a disk, an export would time the disk.
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as scratch:
        race(options, Path(scratch))
    if not options.only or "window" in options.only:
        for name in ("photos", "many"):
            print(f"\nThe window on {name}\n{run(options.programs / 'window_bench', options.data / name)}", end="")
    if not options.only or "slices" in options.only:
        print(f"\nSlices of a volume\n{run(options.programs / 'slice_bench')}", end="")


if __name__ == "__main__":
    main()
