"""Compare models on a claims spreadsheet. With no subcommand, opens the dashboard in your browser."""

import argparse

from claimdash.errors import ClaimdashError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free port from 8501")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on; beyond this machine, the link holds a secret (default: %(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="print the link, and don't open it")
    parser.add_argument("--cluster", metavar="ADDRESS", help="train on this Dask scheduler")


def run(options: argparse.Namespace) -> None:
    if options.port is not None and not 0 <= options.port <= 65535:
        raise ClaimdashError(f"--port must be from 0 to 65535, not {options.port}.")
    from claimdash.ui.server import launch as server

    server.launch(options.host, options.port, not options.no_browser, options.cluster)
