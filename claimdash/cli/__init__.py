"""The command line. Each subcommand imports its libraries only when it runs, so that --help is quick."""

import argparse
import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout

from claimdash.cli import compare, forecast, overview, patterns, predict, profile, serve
from claimdash.cli.output import Inert
from claimdash.cli.pasting import as_meant
from claimdash.errors import ClaimdashError

SUBCOMMANDS = {
    "profile": profile,
    "overview": overview,
    "compare": compare,
    "forecast": forecast,
    "predict": predict,
    "patterns": patterns,
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="claimdash", description=serve.__doc__)
    serve.add_arguments(parser)
    parser.set_defaults(run=serve.run)
    subparsers = parser.add_subparsers(title="subcommands")
    for name, module in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    options = parser.parse_args(as_meant(sys.argv[1:] if arguments is None else arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot carry every alphabet.
    with redirect_stdout(Inert(sys.stdout)), redirect_stderr(Inert(sys.stderr)):
        return _run(options)


def _run(options: argparse.Namespace) -> int:
    try:
        options.run(options)
    except ClaimdashError as error:
        print(f"claimdash: {error}" + (f" See --{error.option}." if error.option else ""), file=sys.stderr)
        return 2
    except OSError as error:
        print(f"claimdash: {error.filename or 'error'}: {error.strerror or error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
