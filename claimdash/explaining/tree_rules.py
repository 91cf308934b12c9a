"""The decision tree as rules, in the user's own columns and units."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from claimdash.book.strays import FEWEST_IN_A_LEVEL
from claimdash.book.values import draw
from claimdash.explaining.factors import factors, values_at
from claimdash.exploring.patterns.conditions import Condition
from claimdash.leakage.evidence import a_word
from claimdash.modelling.features.encoding import Feature
from claimdash.modelling.features.inputs import Input
from claimdash.modelling.run import Run
from claimdash.modelling.running import fitting
from claimdash.modelling.running.predictor import fold_model, training_data
from claimdash.modelling.running.workers import fit_in_turn
from claimdash.table import worded
from claimdash.wording import are_years, tally

MOST_RULES = 25
MOST_ROWS = 70_000
MOST_VALUES = 6
READABLE_DEPTH = 4
Question = tuple[int, float, bool]  # A matrix column, a threshold, and whether the claim is above it.


@worded
def tree_rules(run: Run) -> pd.DataFrame:
    """The first fold's tree, largest rule first. Branches that all end in one class are one rule.

    `Claims` counts the rows used. `Checked` counts those that the tree did not see, and `Actual` is their
    share in the predicted class, or their mean amount.
    """
    fit, cutoff = _first_tree(run)
    sample = training_data(run).sample
    if fit.encoder is None:
        return pd.DataFrame(columns=["When", "Then", "Claims", "Predicted", "Checked", "Actual"])
    places = np.sort(draw(len(sample.rows), MOST_ROWS))
    values = values_at(run, sample.rows[places])
    X, frame = fit.encoder.transform(values), run.table.frame.iloc[sample.rows[places]]
    output, actual, weight = fit.of_matrix(X), sample.actual[places], sample.weight[places]
    said = run.target.choose(output, cutoff) if run.target.classes else output
    unseen = sample.folds.fold[places] == 0
    features = [feature for feature in fit.encoder.features for _ in range(feature.coder.width)]
    ends = _ends(fit.estimator.estimator_.tree_, 0, (), np.arange(len(X)), X, said)
    rules = []
    for questions, rows in sorted(ends, key=lambda end: -len(end[1]))[:MOST_RULES]:
        answer, checked = said[rows[0]], rows[unseen[rows]]
        happened = actual[checked] == answer if run.target.classes else actual[checked]
        rules.append(
            {
                "When": "; and ".join(_clauses(run, questions, features, X, frame, values, rows)) or "Always",
                "Then": run.target.classes[answer] if run.target.classes else run.target.name,
                "Claims": round(len(rows) * len(sample.rows) / len(places)),
                "Predicted": output[rows, answer].mean() if run.target.classes else answer,
                "Checked": len(checked),
                "Actual": np.average(happened, weights=weight[checked]) if len(checked) else np.nan,
            }
        )
    return pd.DataFrame(rules)


def _first_tree(run: Run) -> tuple[fitting.Fit, float | None]:
    """A tree is quick, so a run without one gets a short one here, with the leading model's cut-off."""
    if "tree" in run.trained:
        predictor = fold_model(run, "tree", 0)
        return predictor.fits["tree"], predictor.cutoff
    data = training_data(run)
    fit = fit_in_turn(data, "tree", data.sample.folds.split(0)[0], {"depth": READABLE_DEPTH})
    return fit, run.results[run.trained[0]].cutoffs[0]


def _ends(
    tree: Any, node: int, questions: tuple[Question, ...], rows: np.ndarray, X: np.ndarray, said: np.ndarray
) -> Iterator[tuple[tuple[Question, ...], np.ndarray]]:
    if not len(rows):
        return
    if tree.children_left[node] < 0 or np.ptp(said[rows]) == 0:
        yield questions, rows
        return
    column, threshold = tree.feature[node], tree.threshold[node]
    above = X[rows, column] > threshold
    yield from _ends(
        tree, tree.children_left[node], (*questions, (column, threshold, False)), rows[~above], X, said
    )
    yield from _ends(
        tree, tree.children_right[node], (*questions, (column, threshold, True)), rows[above], X, said
    )


def _clauses(
    run: Run,
    questions: tuple[Question, ...],
    features: list[Feature],
    X: np.ndarray,
    frame: pd.DataFrame,
    values: dict[str, Any],
    rows: np.ndarray,
) -> Iterator[str]:
    """Each input's questions are worded from the claims that pass them, however the input was encoded."""
    passing: dict[Input, np.ndarray] = {}
    for column, threshold, above in questions:
        feature = features[column]
        if feature.input.form != "words":
            passing[feature.input] = passing.get(feature.input, True) & ((X[:, column] > threshold) == above)
        elif feature.part and feature.part[0] == "word":
            word = feature.input.levels[feature.part[1]]
            yield f"{feature.input.columns[0]} {'has' if above else 'lacks'} {a_word(word)}"
        else:
            side = "higher" if above else "lower"
            yield f"the words in {feature.input.columns[0]} go with a {side} {feature.outcome}"
    for each, passes in passing.items():
        if each.is_category and run.table.kinds[each.columns[0]] == "text":
            yield f"{each.name} is one of certain texts"
        elif each.is_category:
            yield _levels_clause(each, values[each.name], passes, rows)
        else:
            own = factors(run).get(each.name)
            yield _range_clause(
                own.cells(frame) if own else pd.Series(values[each.name], name=each.name), passes
            )


def _levels_clause(each: Input, codes: np.ndarray, passes: np.ndarray, rows: np.ndarray) -> str:
    inside, outside = (pd.Series(codes[part]).value_counts().index for part in (passes, ~passes))
    negated = 0 < len(outside) < len(inside) and len(outside) <= MOST_VALUES
    chosen, named = outside if negated else inside, np.bincount(codes) >= FEWEST_IN_A_LEVEL
    if len(chosen) > MOST_VALUES:
        common = [
            each.levels[code] for code in pd.Series(codes[rows]).value_counts().index[:3] if named[code]
        ]
        return f"{each.name} is one of {tally(len(chosen))} such as {', '.join(common) or 'rare ones'}"
    names = list(dict.fromkeys(each.levels[code] if named[code] else "a rare value" for code in chosen))
    if negated:
        return f"{each.name} is {'none of' if len(names) > 1 else 'not'} {', '.join(names)}"
    return f"{each.name} is {' or '.join(names)}"


def _range_clause(cells: pd.Series, passes: np.ndarray) -> str:
    inside, outside = cells[passes].dropna(), cells[~passes]
    if inside.empty:
        return f"{cells.name} is blank"
    low, high = inside.min(), inside.max()
    name, years = str(cells.name), are_years(cells)
    if low == high:
        condition = Condition(name, (low,), years=years)
    else:
        above = outside[outside > high]
        low, high = low if (outside < low).any() else None, above.min() if len(above) else None
        condition = Condition(name, (), low, high, years)
    return f"{condition}{' (or blank)' if len(inside) < passes.sum() else ''}"
