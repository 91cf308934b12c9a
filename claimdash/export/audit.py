"""What an auditor needs to repeat the work."""

import platform

import pandas as pd

from claimdash.cli.pasting import pasteable
from claimdash.cli.repeat import command
from claimdash.export.document import Block
from claimdash.modelling.run import Run
from claimdash.overview.pack import Pack
from claimdash.plotting.chart import Chart
from claimdash.project.versions import versions
from claimdash.table import Table


def audit(table: Table, run: Run | None, pack: Pack | None = None) -> list[Block]:
    digests = {
        each.file: each.sha256
        for each in (*table.reading.layouts, table.reading.premiums)
        if each and each.sha256
    }
    digests |= {table.reading.joined: table.reading.joined_sha256} if table.reading.joined else {}
    rows = [(f"SHA-256 of {file}", digest) for file, digest in digests.items()]
    rows = rows or [("Digest of the table", table.digest)]
    rows += [] if run is None else [("Seed", str(run.study.seed))]
    rows += [("Python", platform.python_version()), *versions().items()]
    title = "Files, software and command"
    caption = "The same files, command and versions give the same results."
    if digests:
        words = command(table.reading, run.plan if run else None, pack)
        rows.append(("The command", pasteable(words)))
    rows += [] if run is None else [("The study", run.plan.pinned().to_json())]
    return [Chart("audit", title, caption, pd.DataFrame(rows, columns=["Item", "Value"]))]
