"""Compare models on a claims file, honestly.

table = claimdash.read("claims.xlsx")
run = claimdash.train(table, claimdash.plan_study(table, "Status"))
print(claimdash.verdict(run).text, claimdash.leaderboard(run))
"""

import importlib
from typing import TYPE_CHECKING, Any

from claimdash.errors import ClaimdashError

if TYPE_CHECKING:
    from claimdash.book.collapse import claims_of
    from claimdash.book.opening import read
    from claimdash.book.statement import headline
    from claimdash.book.understanding import book_of
    from claimdash.comparing.scores import leaderboard
    from claimdash.comparing.verdict import verdict
    from claimdash.modelling.planning import plan_study
    from claimdash.modelling.running.predictor import final_model
    from claimdash.modelling.running.runner import train
    from claimdash.modelling.study import Study
    from claimdash.overview.summary import month_end

__all__ = [
    "ClaimdashError",
    "Study",
    "book_of",
    "claims_of",
    "final_model",
    "headline",
    "leaderboard",
    "month_end",
    "plan_study",
    "read",
    "train",
    "verdict",
]

# Imported on first use, so that the command line starts without pandas and scikit-learn.
_HOMES = {
    "read": "book.opening",
    "book_of": "book.understanding",
    "claims_of": "book.collapse",
    "headline": "book.statement",
    "month_end": "overview.summary",
    "Study": "modelling.study",
    "plan_study": "modelling.planning",
    "train": "modelling.running.runner",
    "final_model": "modelling.running.predictor",
    "leaderboard": "comparing.scores",
    "verdict": "comparing.verdict",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'claimdash' has no attribute '{name}'")
    return getattr(importlib.import_module(f"claimdash.{_HOMES[name]}"), name)
