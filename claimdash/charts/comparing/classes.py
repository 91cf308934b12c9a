"""Charts of where models of classes are right and wrong."""

import numpy as np
import pandas as pd

from claimdash.book.roles import counted_with
from claimdash.charts.comparing.scores import colours
from claimdash.comparing import confusion
from claimdash.comparing.method import caption
from claimdash.comparing.scores import SCORES, score_of
from claimdash.modelling.run import Run
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.wording import Format, among_large, listing, number, tally

AVERAGES = ("accuracy", "precision_macro", "recall_macro", "f1_macro")
MOST_MATRIX_CELLS = 200
PLAINLY = {
    "Class": "Outcome",
    "Claims": "Claims",
    "TP": "Found",
    "FN": "Missed",
    "FP": "False alarms",
    "Recall": "Share found",
}


def leading(run: Run) -> tuple[str, ...]:
    """The best models, as many as have matrices that can be read together."""
    return tuple(run.trained[: int(np.clip(MOST_MATRIX_CELLS // len(run.target.classes) ** 2, 1, 4))])


@repeatable
def matrices(run: Run, models: tuple[str, ...], fold: int | None = None, shares: bool = False) -> Chart:
    """Its numbers have a line a cell, in the order that a click reports."""
    tidy = pd.concat({run.name(m): confusion.cells(run, m, fold) for m in models}, names=["Model"])
    tidy = tidy.reset_index("Model").reset_index(drop=True)
    panels = tidy.assign(Model=tidy["Model"].map({run.name(m): _panel(run, m, fold) for m in models}))
    value, format = ("Share", "share") if shares else ("Claims", "count")
    figure = draw.heatmaps(panels, "Actual", "Predicted", value, panel="Model", format=format, shade="Share")  # type: ignore[arg-type]
    scope = "All folds together" if fold is None else f"Fold {run.fold_names[fold]}"
    notes = f" {scope}. Shading is the share of the actual class."
    if run.target.rare is not None:
        notes += f' A chance above the cut-off is called "{run.target.classes[run.target.rare]}".'
    title = _matrix_finding(run, models[0], fold)
    return Chart(
        "confusion", title, caption(run, *models) + notes, tidy, figure, {"Claims": "count", "Share": "share"}
    )


def _panel(run: Run, model: str, fold: int | None) -> str:
    cutoffs = run.results[model].cutoffs
    shown = sorted({round(100 * c) for c in (cutoffs if fold is None else [cutoffs[fold]]) if c is not None})
    span = " to ".join(f"{cutoff}%" for cutoff in dict.fromkeys(shown[:1] + shown[-1:]))
    return f"{run.name(model)} (cut-off {span})" if span else run.name(model)


def _matrix_finding(run: Run, model: str, fold: int | None) -> str:
    counts, classes, name = confusion.matrix(run, model, fold), run.target.classes, run.name(model)
    if (rare := run.target.rare) is not None:
        return (
            f"{name} catches {tally(counts[rare, rare])} of "
            f"{counted_with(run.table, run.target.name, classes[rare], counts[rare].sum())}, "
            f"with {tally(counts[1 - rare, rare])} false alarms"
        )
    wrong = counts - np.diag(np.diag(counts))
    right = f"{name} gets {number(np.trace(counts) / counts.sum(), 'share')} right"
    actual, predicted = np.unravel_index(wrong.argmax(), wrong.shape)
    return (
        f'{right}, and most often takes "{classes[actual]}" for "{classes[predicted]}"'
        if wrong.any()
        else right
    )


@repeatable
def per_class(run: Run, model: str, plain: bool = False) -> Chart:
    """In the published studies' terms, unless it is `plain`."""
    numbers = confusion.per_class(run, model)
    tested = numbers.iloc[run.target.scored]
    worst = tested.sort_values(["Recall", "Claims"], ascending=[True, False]).iloc[0]
    title = f'{run.name(model)} is weakest on "{worst["Class"]}", finding {worst["Recall"]:.0%} of them'
    title += among_large(tested["Claims"].min(), numbers["Recall"].min() < worst["Recall"], "classes")
    notes = " TP: found. FP: false alarms. FN: missed. TN: rightly passed over."
    notes += " Accuracy against the rest is high for any rare class, even if none of it is found."
    if plain:
        numbers, notes = numbers[list(PLAINLY)].rename(columns=PLAINLY), ""
    if small := [f'"{run.target.classes[each]}"' for each in run.target.small]:
        notes += f" Too few claims to count in the deciding score: {listing(small)}."
    formats: dict[str, Format] = {
        name: "count" if numbers[name].dtype.kind == "i" else "share" for name in numbers.columns[1:]
    }
    return Chart(f"classes:{model}", title, caption(run, model) + notes, numbers, None, formats)


@repeatable
def averages(run: Run) -> Chart:
    models = [*run.trained, "baseline"]
    wide = pd.DataFrame({run.name(m): [score_of(run, m, key) for key in AVERAGES] for m in models})
    wide.insert(0, "Score", [SCORES[key].name for key in AVERAGES])
    scored = wide.iloc[-1, 1:].astype(float)
    best = list(scored.index[scored == scored.max()])
    title = (
        f"{listing(best)} {'has' if len(best) == 1 else 'have'} the highest F score, "
        f"{number(scored.max(), 'share')}"
    )
    tidy = wide.melt("Score", var_name="Model", value_name="All folds together")
    figure = draw.bars(
        tidy, "Score", "All folds together", series="Model", format="share", colours=colours(run)
    )
    notes = " Precision, recall and F give each class the same weight."
    return Chart(
        "averages", title, caption(run) + notes, wide, figure, dict.fromkeys(wide.columns[1:], "share")
    )


@repeatable
def curves(run: Run, chosen: int, kind: str) -> Chart:
    """The "roc" or "precision" curves of one class against the rest."""
    label = run.target.classes[chosen]
    x, y = (
        ("False alarms among the rest", "Found")
        if kind == "roc"
        else ("Found (recall)", "Right when named (precision)")
    )
    area = (
        "average precision"
        if kind != "roc"
        else "AUC"
        if len(run.target.classes) == 2
        else "AUC for this class"
    )
    drawn = {model: confusion.curve(run, model, chosen, kind) for model in run.trained}
    names = {model: f"{run.name(model)} ({number(drawn[model][2], places=3)})" for model in drawn}
    tidy = pd.concat(
        [pd.DataFrame({"Model": names[m], x: xs, y: ys}) for m, (xs, ys, _) in drawn.items()],
        ignore_index=True,
    )
    best = max(drawn, key=lambda model: drawn[model][2])
    title = f'Finding "{label}": {run.name(best)} has the highest {area}, {number(drawn[best][2], places=3)}'
    figure = draw.lines(
        tidy,
        x,
        y,
        series="Model",
        format="share",
        x_format="share",
        colours={name: theme.model_colour(model) for model, name in names.items()},
        diagonal="Guessing" if kind == "roc" else None,
        references=[]
        if kind == "roc"
        else [draw.Reference(float(np.mean(run.actual == chosen)), "Guessing", "y")],
    )
    notes = (
        f" {'The mean of the folds' if kind == 'roc' else 'All folds together'}, with the {area} in brackets."
    )
    notes += f" Drawn from one row in {confusion.curve_step(run)}." if confusion.curve_step(run) > 1 else ""
    title = title if len(tidy) else f'"{label}" cannot be told from the rest in these test claims'
    return Chart(f"{kind}:{chosen}", title, caption(run) + notes, tidy, figure, {x: "share", y: "share"})
