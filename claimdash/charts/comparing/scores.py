"""Charts of a run's scores, for classes and amounts alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from claimdash.book.understanding import book_of
from claimdash.comparing import learning, scores
from claimdash.comparing.method import caption, how_scored
from claimdash.comparing.scores import SCORES, score_of, score_words
from claimdash.comparing.set_ups import comparable, names
from claimdash.comparing.verdict import verdict
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.run import Run, ranking
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.wording import Format, listing, restyled, styled

MAIN_SCORES = ("accuracy", "roc_auc", "f1_macro", "balanced_accuracy", "gini", "mae", "rmse", "total_ratio")
FORMATS: dict[str, Format] = {score.name: score.format for score in SCORES.values()}


def colours(run: Run) -> dict[str, str]:
    return {run.name(model): theme.model_colour(model) for model in run.results}


@repeatable
def leaderboard(run: Run, timed: bool = True) -> Chart:
    board, found = scores.leaderboard(run), verdict(run)
    deciding = SCORES[run.target.deciding]
    keys = [run.target.deciding, "spread", *(key for key in MAIN_SCORES if key != run.target.deciding)]
    keys = ["total_ratio", "gini", "deviance"] if run.study.is_forecast else keys
    numbers = board[["name", *(key for key in keys if key in board), *(["seconds"] if timed else [])]].dropna(
        axis=1, how="all"
    )
    headings = {"name": "Model", "spread": "Spread (±)", "seconds": "Time"}
    numbers = numbers.rename(columns=headings | {key: score.name for key, score in SCORES.items()})
    leads = found.best not in (None, "baseline")
    standing = dict.fromkeys(found.tied_with, "Too close to call" if leads else "No clear gain")
    if leads:
        standing[str(found.best)] = "Leads" if found.tied_with else "Best"
    numbers["Standing"] = [run.results[model].error or standing.get(model, "") for model in board.index]
    if not leads:
        title = (
            f"No model clearly beats {run.name('baseline').replace('Baseline', 'the baseline')}"
            if run.trained
            else "No model finished"
        )
        if any(each.code == "cannot_learn" and each.severity == "serious" for each in run.findings):
            title = "The models could not learn"
    else:
        leaders = listing([run.name(model) for model in (str(found.best), *found.tied_with)])
        title = (
            f"{leaders} are too close to call"
            if found.tied_with
            else f"{leaders} has the best {score_words(run)}"
        )
    formats: dict[str, Format] = {**FORMATS, "Spread (±)": deciding.format, "Time": "seconds"}
    if run.plan.target in book_of(run.table).money:
        formats |= dict.fromkeys((SCORES["mae"].name, SCORES["rmse"].name), "money")
    spread = (
        f" {how_scored(run)} Spread is one standard deviation between folds."
        if "Spread (±)" in numbers
        else ""
    )
    return Chart("leaderboard", title, caption(run) + spread, numbers.reset_index(drop=True), None, formats)


@repeatable
def by_fold(run: Run, key: str, zoomed: bool = False) -> Chart:
    score = SCORES[key]
    wide = pd.DataFrame({run.name(model): scores.fold_scores(run, model)[key] for model in ranking(run)})
    wide = (
        wide.rename(index=restyled)
        .rename_axis({"time": "Period", "dates": "Date"}.get(run.study.validation, "Fold"))
        .reset_index()
    )
    fold = wide.columns[0]
    tidy = wide.melt(fold, var_name="Model", value_name=score.name)
    leader = next((model for model in ranking(run) if model != "baseline"), "baseline")
    own = wide[run.name(leader)]
    title = f"{score.name} of {run.name(leader)} is {score.show(score_of(run, leader, key))}"
    if own.isna().all():
        title = f"{score.name} cannot be worked out, as the test claims all have one outcome"
    elif len(own) > 1:
        title += f", and runs from {score.show(own.min())} to {score.show(own.max())} across {fold.lower()}s"
    if zoomed:
        # The baseline would stretch the axis back out.
        tidy = tidy[tidy["Model"] != run.name("baseline")].reset_index(drop=True)
    builder = draw.dots if zoomed else draw.bars
    along, series = (fold, "Model") if len(wide) > 1 else ("Model", None)
    figure = builder(
        tidy,
        along,
        score.name,
        series=series,
        format=score.format,
        horizontal=not series,
        colours=colours(run),
    )
    formats: dict[str, Format] = dict.fromkeys(wide.columns[1:], score.format)
    return Chart(f"folds:{key}", title, f"{caption(run)} {restyled(score.meaning)}", wide, figure, formats)


@styled
def so_far(done: pd.DataFrame) -> Chart:
    """The folds that have finished, from `Job.scores`."""
    score = SCORES[done["key"].iloc[0]]
    order = {model: place for place, model in enumerate(MODELS)}
    done = done.assign(place=done["model"].map(order)).sort_values(["place", "fold"], ignore_index=True)
    tidy = done[["Model", "Fold"]].assign(**{score.name: done["score"]})
    shades = {
        name: theme.model_colour(model) for name, model in zip(done["Model"], done["model"], strict=True)
    }
    figure = draw.bars(tidy, "Fold", score.name, series="Model", format=score.format, colours=shades)
    return Chart("training", f"{score.name} of each fold so far", score.meaning, tidy, figure, FORMATS)


@styled
def set_ups(run: Run, runs: Sequence[Run]) -> Chart:
    """Every run that was tested on this run's claims, by its score."""
    score, named = SCORES[run.target.deciding], dict(zip(names(runs), runs, strict=True))
    numbers = {name: str(number) for number, name in enumerate(named, 1)}
    lines = [
        (name, other.name(model), score_of(other, model))
        for name, other in named.items()
        if comparable(other, run)
        for model in other.models
    ]
    tidy = pd.DataFrame(lines, columns=["Set-up", "Model", score.name])
    name, model, best = tidy.sort_values(score.name, ascending=not score.more_is_better, kind="stable").iloc[
        0
    ]
    title = f"The best {score_words(run)} is {score.show(best)}: {model} in set-up {numbers[name]}"
    if hindsight := [*named[name].plan.kept, *named[name].plan.running]:
        title += f", which sees {listing(hindsight, 3)}"
    if np.isnan(best):
        title = f"{score.name} cannot be worked out, as the test claims all have one outcome"
    figure = draw.bars(tidy, "Model", score.name, series="Set-up", format=score.format, horizontal=True)
    note = "The best of many tries is partly luck."
    if apart := [numbers[name] for name, other in named.items() if not comparable(other, run)]:
        note += (
            f" Not ranked with these, since the outcome, the test or its claims differ: {listing(apart, 12)}."
        )
    return Chart("set-ups", title, f"{run.table.caption}. {note}", tidy, figure, FORMATS)


@repeatable
def learning_curve(run: Run, model: str) -> Chart:
    score = SCORES[run.target.deciding]
    headings = {"rows": "Training claims", "training": "Claims it trained on", "held_out": "Unseen claims"}
    wide = learning.learning_curve(run, model).rename(columns=headings)
    tidy = wide.melt("Training claims", var_name="Scored on", value_name=score.name)
    shades = {headings["training"]: theme.MUTED, headings["held_out"]: theme.model_colour(model)}
    figure = draw.lines(
        tidy,
        "Training claims",
        score.name,
        series="Scored on",
        format=score.format,
        x_format="count",
        colours=shades,
    )
    formats: dict[str, Format] = dict.fromkeys(wide.columns, score.format) | {"Training claims": "count"}
    folds = f" Mean of {learning.FOLDS} folds." if len(run.fold_names) > learning.FOLDS else ""
    return Chart(
        f"learning:{model}",
        learning.diagnosis(run, model),
        caption(run, model) + folds,
        wide,
        figure,
        formats,
    )
