"""The recordlens-beam command."""

import argparse
import logging
import os
import re
import shutil
import subprocess
import sys

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from recordlens_beam.transforms import Audit, Export, RlensError, Settings, Stats, Suspects

FAILED = 2
# argparse would also take a value such as -old for one of these.
SHORT_OPTIONS = {"-o": "--output", "-h": "--help"}
# Beam's default is to download another runner first.
LOCAL_RUNNER = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="recordlens-beam",
        usage="%(prog)s {audit,stats,suspects,export} DATASET -o DIR [options of rlens and of Beam]",
        description="Runs a command of rlens on an Apache Beam runner. Whatever follows -- goes to Beam as it is.",
        epilog="Exit status: 0 done; 1 done, and found an error; 2 could not do it.",
        allow_abbrev=False,
        add_help=False,
    )
    parser.add_argument("--help", action="help", help="show this")
    parser.add_argument("command", choices=["audit", "stats", "suspects", "export"])
    parser.add_argument("--output", metavar="DIR", required=True, help="for the result or the export; -o for short")
    parser.add_argument("--work", metavar="DIR", help="where an export's files wait (default: beside DIR)")
    parser.add_argument("--rlens", metavar="PATH", default=Settings.rlens, help="the program, here and on the workers")
    parser.add_argument("--parts", metavar="N", type=count, help="about how many parts a round has")
    parser.add_argument("--rounds", metavar="N", type=count, help="how many are divided (default: 16; export: 40)")
    parser.add_argument("--json", action="store_true", help="print the result too")
    return parser


def separate(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Gives those that Beam does not know, and those that it does, each in their order."""
    parser = argparse.ArgumentParser(
        prog="recordlens-beam", usage=argparse.SUPPRESS, allow_abbrev=False, add_help=False
    )
    for group in {each.__name__: each for each in PipelineOptions.__subclasses__()}.values():
        group._add_argparse_args(parser)
    # The same word may stand on both sides, so each is made an object of its own.
    words = [type("Word", (str,), {})(argument) for argument in arguments]
    unknown = {id(word) for word in parser.parse_known_args(words)[1]}
    return [str(w) for w in words if id(w) in unknown], [str(w) for w in words if id(w) not in unknown]


def run_pipeline(transform: beam.PTransform, flags: list[str]) -> None:
    logging.basicConfig()
    for handler in logging.getLogger().handlers:  # explain() tells those without a traceback
        handler.addFilter(lambda record: "rlens: error:" not in logging.Formatter().format(record))
    options = PipelineOptions(flags)
    options.view_as(StandardOptions).runner = options.view_as(StandardOptions).runner or LOCAL_RUNNER
    with beam.Pipeline(options=options) as pipeline:
        _ = pipeline | transform


def explain(error: Exception) -> str:
    """A runner wraps what a worker has raised in reports of its own."""
    said = re.findall(r"rlens: (error|warning|note): (?!\{)(.*?)(?: \[while running .*)?$", str(error), re.MULTILINE)
    return "\n".join(f"recordlens-beam: {kind}: {text}" for kind, text in dict.fromkeys(said or [("error", error)]))


def run(given: argparse.Namespace, arguments: list[str], flags: list[str]) -> int:
    settings = Settings(
        os.path.abspath(given.rlens) if os.sep in given.rlens else given.rlens, given.parts, given.rounds
    )
    if not shutil.which(settings.rlens):
        raise RlensError(f"there is no program {settings.rlens}; install RecordLens, or give --rlens PATH")
    exports = given.command == "export"
    readers = {"audit": Audit, "stats": Stats, "suspects": Suspects}
    transform = (
        Export(arguments, given.output, settings, given.work)
        if exports
        else readers[given.command](arguments, given.output, settings)
    )
    result = [settings.rlens, "result", transform.work, *(["--clear"] if exports else [])]
    try:
        run_pipeline(transform, flags)
    except BaseException:
        if exports:
            subprocess.run(result, capture_output=True, check=False)
        raise
    prints = given.json or "--dry-run" in arguments
    status = subprocess.run(result, stdout=None if prints else subprocess.DEVNULL, check=False).returncode
    if status in (0, 1) and not prints:
        print("Wrote", given.output if exports else os.path.join(given.output, f"{given.command}.json"))
    return status if status in (0, 1) else FAILED


def main() -> int:
    everything = sys.argv[1:]
    end = everything.index("--") if "--" in everything else len(everything)
    given, others = make_parser().parse_known_args([SHORT_OPTIONS.get(word, word) for word in everything[:end]])
    arguments, flags = separate(others)
    try:
        return run(given, arguments, flags + everything[end + 1 :])
    except Exception as error:  # each runner has exceptions of its own
        print(explain(error), file=sys.stderr)
        return FAILED
