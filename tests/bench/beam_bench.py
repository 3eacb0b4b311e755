"""Times recordlens-beam, on Beam's local runner, against plain rlens, and measures what its steps hold and hand on.

Usage: beam_bench.py RLENS RECORDLENS_BEAM DATASET RUNS

With 0 runs, Beam is left out.
"""

import collections
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RLENS, BEAM, DATASET = (str(Path(argument).absolute()) for argument in sys.argv[1:4])
RUNS = int(sys.argv[4])


def measure(*command: str) -> tuple[float, int, str]:
    """Its seconds, the most heap that it had, and the start of its output."""
    with tempfile.TemporaryFile("w+") as output:
        start, heap = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                heap = max(heap, int(line.split()[1]) << 10) if line.startswith("RssAnon") else heap
            time.sleep(0.01)
        assert process.returncode in (0, 1), command
        output.seek(0)
        return time.perf_counter() - start, heap, output.read(1 << 20)


def compare(command: list[str], scratch: str) -> None:
    output = ["-o", f"{scratch}/out"]
    rounds = ["--rounds", "40"] if command[0] == "export" else []
    times = collections.defaultdict(list)
    for _ in range(RUNS):
        for name, arguments in {
            "rlens": [RLENS, *command, "--json", *(output if command[0] == "export" else [])],
            "beam": [BEAM, *command, *output, "--rlens", RLENS],
            "start-up": [BEAM, "audit", "--list", *output, *rounds, "--rlens", RLENS],
        }.items():
            times[name].append(measure(*arguments)[0])
            shutil.rmtree(output[1], ignore_errors=True)
    plain, beam, start = (statistics.median(each) for each in times.values())
    ratio = (beam - start) / plain
    print(f"{command[0]}: rlens {plain:.2f} s, Beam {beam:.2f} s, its start-up {start:.2f} s: {ratio:.2f}")


def time_plain(command: list[str], scratch: str) -> None:
    seconds, heap, _ = measure(RLENS, *command, "--json", *(["-o", f"{scratch}/out"] if command[0] == "export" else []))
    shutil.rmtree(f"{scratch}/out", ignore_errors=True)
    print(f"{command[0]}: rlens {seconds:.1f} s, {heap / 1e6:.0f} MB", flush=True)


def trace(command: list[str], work: str, records: int) -> None:
    """Runs the steps one after another, without Beam."""
    seconds, heap, printed = measure(RLENS, "plan", work, *command)
    while parts := printed.split():
        made = [measure(RLENS, "part", work, part) for part in parts]
        seconds, heap, printed = measure(RLENS, "merge", work)
        total, most = sum(each[0] for each in made), max(each[1] for each in made) / 1e6
        print(f"  {len(parts)} parts of {parts[0].split('-')[0]}: {total:.1f} s, {most:.0f} MB;", end=" ")
        print(f"merge {seconds:.1f} s, {heap / 1e6:.0f} MB", flush=True)
    handed_on: collections.Counter[str] = collections.Counter()
    for path in filter(Path.is_file, Path(work).glob("recordlens-parts/*/*")):
        handed_on[path.name.split("-")[0]] += path.stat().st_size
    sizes = ", ".join(f"{name} {size / records:.0f}" for name, size in handed_on.most_common() if size >= records)
    print(f"  bytes in parts, for each record: {handed_on.total() / records:.0f} ({sizes})", flush=True)
    shutil.rmtree(work)


def main() -> None:
    records = json.loads(measure(RLENS, "stats", DATASET, "--json", "--no-cache")[2])["records"]
    for options in (["audit"], ["stats"], ["export", "--rename", "_data_augmentation", ""]):
        with tempfile.TemporaryDirectory(dir=os.path.dirname(DATASET)) as scratch:
            command = [*options, DATASET, "--no-cache"]
            compare(command, scratch) if RUNS else time_plain(command, scratch)
            trace(command + (["-o", f"{scratch}/out"] if options[0] == "export" else []), f"{scratch}/work", records)


if __name__ == "__main__":
    main()
