"""rlens decides what the parts are and what they do. Beam decides where they run, and runs them again if they fail."""

import os
import subprocess
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import apache_beam as beam

Part = tuple[int, str]
"""A part's number in its round, by which the runner spreads it, and its name."""

_FINISHED: Part = (0, "")


class RlensError(RuntimeError):
    """rlens could not do a step. The message is its own."""


@dataclass(frozen=True)
class Settings:
    rlens: str = "rlens"
    """The program, as every worker finds it."""
    parts: int | None = None
    """About how many parts a round has. By default, rlens goes by the size of the dataset."""
    rounds: int | None = None
    """A pipeline's shape is fixed beforehand, and one worker does any rounds past these: 16, or 40 for an export."""


@dataclass(frozen=True)
class _Run:
    rlens: str
    work: str
    working_folder: str

    def call(self, *arguments: str) -> list[Part]:
        folder = self.working_folder if os.path.isdir(self.working_folder) else None
        try:
            done = subprocess.run([self.rlens, *arguments], cwd=folder, capture_output=True, check=False)
        except OSError as error:
            raise RlensError(f"rlens: error: a worker cannot start {self.rlens}: {error.strerror}") from None
        if done.returncode != 0:
            said = done.stderr.decode(errors="replace").strip()
            raise RlensError(said or f"rlens: error: {arguments[0]} ended with status {done.returncode}")
        return list(enumerate(done.stdout.decode().split())) or [_FINISHED]


def _plan(arguments: list[str], run: _Run) -> list[Part]:
    return run.call("plan", *arguments)


def _make(numbered: tuple[int, Iterable[str]], run: _Run) -> Part:
    name = next(iter(numbered[1]))
    if name:
        run.call("part", run.work, name)
    return 0, name


def _merge(made: tuple[int, Iterable[str]], run: _Run, options: list[str]) -> list[Part]:
    return run.call("merge", run.work, *options) if any(made[1]) else [_FINISHED]


def _folder_of(_: Part, run: _Run) -> str:
    return run.work


def absolute(place: str) -> str:
    return place.rstrip("/") if "://" in place else os.path.abspath(place)


class _Divided(beam.PTransform):  # type: ignore[misc]
    """Starts a pipeline, and gives one element once the command has finished: the folder with its result."""

    def __init__(self, command: Sequence[str], work: str, settings: Settings | None) -> None:
        super().__init__()
        self._command = list(command)
        self._settings = settings or Settings()
        self.work = absolute(work)

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        settings = self._settings
        run = _Run(settings.rlens, self.work, os.getcwd())
        # With a name, a plan that is made again belongs to the same run.
        plan = ["--run", uuid.uuid4().hex, *(["--parts", str(settings.parts)] if settings.parts else []), self.work]
        parts = begin | "Start" >> beam.Create([plan + self._command]) | "Plan" >> beam.FlatMap(_plan, run)
        rounds = settings.rounds or (40 if self._command[0] == "export" else 16)
        for number in range(1, rounds + 1):
            parts = (
                parts
                | f"Spread {number}" >> beam.GroupByKey()
                | f"Make {number}" >> beam.Map(_make, run)
                | f"Gather {number}" >> beam.GroupByKey()
                | f"Merge {number}" >> beam.FlatMap(_merge, run, ["--finish"] if number == rounds else [])
            )
        return parts | "Finish" >> beam.Map(_folder_of, run)


class Audit(_Divided):
    """Leaves `output`/audit.json. `arguments` are those of `rlens audit`, with the dataset."""

    def __init__(self, arguments: Sequence[str], output: str, settings: Settings | None = None) -> None:
        super().__init__(["audit", *arguments], output, settings)


class Stats(_Divided):
    """Leaves `output`/stats.json. `arguments` are those of `rlens stats`, with the dataset."""

    def __init__(self, arguments: Sequence[str], output: str, settings: Settings | None = None) -> None:
        super().__init__(["stats", *arguments], output, settings)


class Suspects(_Divided):
    """Shows the images to the vision model, and leaves `output`/suspects.json, as `rlens suspects` would print it."""

    def __init__(self, arguments: Sequence[str], output: str, settings: Settings | None = None) -> None:
        super().__init__(["suspects", *arguments], output, settings)


class Export(_Divided):
    """Writes the dataset to `output`. `arguments` are those of `rlens export`, with the dataset and without -o.

    The files wait in a new folder beside `output`, or below `work`. The transform gives that folder, and
    `rlens result FOLDER --clear` removes it.
    """

    def __init__(
        self, arguments: Sequence[str], output: str, settings: Settings | None = None, work: str | None = None
    ) -> None:
        if not work and "://" in output and absolute(output).count("/") < 3:
            raise RlensError("rlens: error: there is no room beside a whole bucket; name a folder for the parts")
        own = f"{absolute(work) + '/export' if work else absolute(output)}.parts-{uuid.uuid4().hex[:8]}"
        super().__init__(["export", "-o", output, *arguments], own, settings)
