"""Writes the saved project that every later release must open: `python -m tests.predicting.format_1`.

Once a release has shipped this format, keep the file as it is, and add another for a new format.
"""

from pathlib import Path

from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from claimdash.project import file as project
from claimdash.project.choices import Choices
from claimdash.reading import read
from tests.predicting.claims import as_file, claims

PATH = Path(__file__).with_name("synthetic-format-1.claimdash")

if __name__ == "__main__":
    frame = claims(120, 0).astype({"Age": object})
    frame.loc[3, "Age"] = "TBC"
    table = read(as_file(frame, "synthetic-claims.csv"))
    runs = [
        train(table, plan_study(table, target, models=["linear"], folds=3)) for target in ("Cost", "Status")
    ]
    project.save(PATH, table, runs, Choices(title="Synthetic claims", notes={"summary": "A note."}))
