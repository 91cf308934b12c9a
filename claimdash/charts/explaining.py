"""Why a model says what it says, and where it is weak."""

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book.strays import FEWEST_IN_A_LEVEL
from claimdash.book.understanding import book_of
from claimdash.comparing.method import caption
from claimdash.comparing.verdict import verdict
from claimdash.explaining import effects, segments
from claimdash.explaining.claim import Claim
from claimdash.explaining.factors import default_class, levels, outcome_words
from claimdash.explaining.importance import clear_ones, importance
from claimdash.explaining.tree_rules import tree_rules
from claimdash.modelling.run import Run
from claimdash.modelling.running.fitting import KEPT_FOLDS
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.wording import Format, counted, listing, styled, tally

MOST_BARS = 12
MOST_REASONS = 8


def charts(run: Run, model: str) -> list[Chart]:
    """For a report: what matters and how, if the model has anything to explain."""
    if not verdict(run).has_skill:
        return []
    if run.study.is_forecast:
        return [what_matters(run, model)]
    names = [
        own[0]
        for own in effects.drivers(run, model, default_class(run))
        if run.table.kinds.get(own[0]) != "text"
    ]
    weak = [weak_spots(run, model)] if len(segments.weakest(run, model)) > 1 else []
    return [
        what_matters(run, model),
        *(as_it_happened(run, model, name, default_class(run)) for name in names),
        *weak,
    ]


def outcome_format(run: Run) -> Format:
    if run.target.classes:
        return "share"
    return "number" if run.study.is_forecast else book_of(run.table).format_of(run.target.name)


def source(run: Run, model: str) -> str:
    return f"{caption(run, model)} By {run.name(model)}, on claims that it had not seen."


@repeatable
def what_matters(run: Run, model: str) -> Chart:
    found, folds = importance(run, model), min(KEPT_FOLDS, len(run.fold_names))
    loss = (
        f"Fall in {segments.measure(run).replace('Acc', 'acc')}" if run.target.classes else "Rise in deviance"
    )
    loss += " when shuffled"
    style: Format = "score" if run.target.deciding == "roc_auc" else "share"
    numbers = found[["Columns", "Loss", "Lowest", "Highest"]].rename(columns={"Loss": loss})
    matter = clear_ones(run, model)
    title = f"No column clearly helps to predict {_predicted(run)}"
    if len(matter) and verdict(run).has_skill:
        first, *others = matter["Columns"][:3]
        verb = "matter" if len(matter["columns"].iloc[0]) > 1 else "matters"
        title = f"{first} {verb} most" if matter.index[0] == 0 else f"{first} clearly {verb}"
        title += f" for {_predicted(run)}" + (
            f", then {others[0]}" if list(matter.index[:2]) == [0, 1] else ""
        )
    shown = numbers.head(MOST_BARS)
    interval = ("Lowest", "Highest") if folds > 1 else None
    colours = {name: theme.MUTED for name in shown["Columns"] if name not in set(matter["Columns"])}
    figure = draw.bars(
        shown, "Columns", loss, format=style, horizontal=True, interval=interval, colours=colours
    )
    notes = "Columns that move together are shuffled together; grey ones make no clear difference."
    notes += f" Lines span the first {folds} folds, on a sample of each." if interval else ""
    notes += f" The top {MOST_BARS} of {len(numbers)} are drawn." if len(numbers) > MOST_BARS else ""
    formats = dict.fromkeys(numbers.columns[1:], style)
    return Chart(f"importance:{model}", title, f"{source(run, model)} {notes}", numbers, figure, formats)


def _predicted(run: Run) -> str:
    return outcome_words(run, default_class(run)) if len(run.target.classes) == 2 else run.target.name


@repeatable
def as_it_happened(run: Run, model: str, name: str, label: int | None) -> Chart:
    """The outcome in each level of a column, beside the model's prediction."""
    found, style = effects.effect(run, model, name, label), outcome_format(run)
    value = f"{'Average' if label is None else 'Share of'} {outcome_words(run, label)}"
    found = found[found["Claims"] >= min(effects.THIN, found["Claims"].max())]
    found = found if levels(run, name).ordered else found.sort_values("Actual", ascending=False)
    low, high = (found.loc[place] for place in (found["Actual"].idxmin(), found["Actual"].idxmax()))
    title = (
        f"The {value[0].lower()}{value[1:]} is {wording.number(high['Actual'], style)} where {name} is "
        f"{high['Level']}, and {wording.number(low['Actual'], style)} where it is {low['Level']}"
    )
    axis, series = f"{name} ", {"Actual": "What happened", "Predicted": "Predicted"}
    numbers = (
        found[["Level", "Claims", *series]].rename(columns=series | {"Level": axis}).reset_index(drop=True)
    )
    tidy = numbers.melt(axis, list(series.values()), "Series", value)
    colours = dict(zip(series.values(), (theme.MAIN, theme.MUTED), strict=True))
    figure = draw.bars(
        tidy,
        axis,
        value,
        series="Series",
        format=style,
        colours=colours,
        horizontal=not levels(run, name).ordered,
    )
    formats: dict[str, Format] = {"Claims": "count", **dict.fromkeys(series.values(), style)}
    note = f"Groups of under {effects.THIN} claims are left out."
    return Chart(f"happened:{model}:{name}", title, f"{source(run, model)} {note}", numbers, figure, formats)


@repeatable
def one_input(run: Run, model: str, name: str, label: int | None) -> Chart:
    found, style = effects.effect(run, model, name, label), outcome_format(run)
    value = f"{'Average' if label is None else 'Chance of'} {outcome_words(run, label)}"
    solid = found[~found["Thin"]] if not found["Thin"].all() else found
    low, high = (solid.loc[place] for place in (solid["Alone"].idxmin(), solid["Alone"].idxmax()))
    least, most = (wording.number(level["Alone"], style) for level in (low, high))
    moved = value[0].lower() + value[1:]
    title = f"{name} alone moves the {moved} from {least} ({low['Level']}) to {most} ({high['Level']})"
    title += wording.among_large(effects.THIN, np.ptp(solid["Alone"]) < np.ptp(found["Alone"]))
    if high["Alone"] - low["Alone"] <= 0.05 * abs(high["Alone"]):
        title = f"{name} alone hardly moves the {moved}"
    series = {"Actual": "What happened", "Predicted": "Predicted", "Alone": "Predicted, all else equal"}
    shown = found.assign(Level=found["Level"] + np.where(found["Thin"], " *", ""))
    shown = shown[shown["Claims"] >= min(FEWEST_IN_A_LEVEL, shown["Claims"].max())]
    tidy = shown.melt(["Level", "Low", "High"], list(series), "Series", "Value")
    tidy.loc[tidy["Series"] != "Actual", ["Low", "High"]] = np.nan
    axis = f"{name} "  # The space keeps a user's column apart from ours of the same name.
    tidy = tidy.assign(Series=tidy["Series"].map(series)).rename(columns={"Level": axis, "Value": value})
    colours = dict(zip(series.values(), (theme.MUTED, theme.MAIN, theme.ACCENT), strict=True))
    build = draw.lines if levels(run, name).ordered else draw.dots
    figure = build(
        tidy, axis, value, series="Series", format=style, colours=colours, interval=("Low", "High")
    )
    notes = "What happened has its 95% interval. All else equal tries each value on the same claims."
    notes += f" * Thin data: under {effects.THIN} claims." if found["Thin"].any() else ""
    notes += f" Levels of under {FEWEST_IN_A_LEVEL} claims are not drawn." if len(shown) < len(found) else ""
    numbers = found.drop(columns="Thin").rename(columns=series)
    formats: dict[str, Format] = {"Claims": "count", **dict.fromkeys(numbers.columns[2:], style)}
    return Chart(f"effect:{model}:{name}", title, f"{source(run, model)} {notes}", numbers, figure, formats)


@styled
def one_claim(claim: Claim, label: int | None) -> Chart:
    run, found, style = claim.run, claim.reasons(label), outcome_format(claim.run)
    moves = found.effects.iloc[0].sort_values(key=np.abs, ascending=False)
    main = moves[moves.abs() > 0.01 * moves.abs().max()].head(MOST_REASONS)
    tangled = claim.contradicted(label, main)
    rows = [
        (found.facts(name, np.array([0]))[0] + (" *" if name in tangled else ""), move)
        for name, move in main.items()
    ]
    if len(moves) > len(main):
        rows.append((counted(len(moves) - len(main), "other column"), moves.sum() - main.sum()))
    start, end = found.start[0], found.prediction[0]
    steps = pd.DataFrame(rows, columns=["Reason", "Effect"])
    numbers = pd.DataFrame([("A typical claim", start), *rows, ("This claim", end)], columns=steps.columns)
    said = wording.number(end, style)
    title = f"The claim in {claim.name} " + (
        f"is predicted at {said}" if label is None else f"has a {said} chance of {outcome_words(run, label)}"
    )
    if pushing := [
        text for text, move in rows[: len(main)] if move * (end - start) > 0 and text[-2:] != " *"
    ][:2]:
        title += f", mainly because {listing(pushing)}"
    colours = {text: theme.ACCENT for text, move in rows if move > 0}
    figure = draw.bars(steps, "Reason", "Effect", format=style, horizontal=True, colours=colours)
    notes = (
        f"A typical claim gets {wording.number(start, style)}, and the bars add up to the difference. "
        f"In the file, {run.target.name} is {wording.cell(claim.frame[run.target.name].iloc[0])}."
    )
    notes += (
        " * This works together with the claim's other values: it points this way for most "
        "claims, but changing "
        "it alone in this claim shows the opposite."
        if tangled
        else ""
    )
    return Chart(
        f"claim:{claim.model}",
        title,
        f"{notes} {source(run, claim.model)}",
        numbers,
        figure,
        {"Effect": style},
        claim_rows=True,
    )


def _segment_format(run: Run) -> Format:
    return (
        "score"
        if run.target.deciding == "roc_auc"
        else "share"
        if run.target.classes or run.target.power
        else "number"
    )


def _segment_chart(
    run: Run, model: str, key: str, title: str, found: pd.DataFrame, names: pd.Series
) -> Chart:
    measure, style = segments.measure(run), _segment_format(run)
    numbers = found.drop(columns="weak", errors="ignore").rename(columns={"Score": measure})
    formats: dict[str, Format] = {"Claims": "count", measure: style, "Low": style, "High": style}
    drawn = numbers.assign(
        Segment=[f"{name} ({tally(count)})" for name, count in zip(names, found["Claims"], strict=True)]
    ).dropna(subset=measure)
    overall = segments.overall(run, model)
    line = [draw.Reference(overall, f"All claims: {wording.number(overall, style)}")]
    figure = (
        draw.dots(drawn, "Segment", measure, interval=("Low", "High"), format=style, references=line)
        if len(drawn)
        else None
    )
    notes = " Numbers of claims are in brackets, and lines are 95% intervals." if len(drawn) else ""
    notes += (
        f" {counted(len(found) - len(drawn), 'level')} had too few of some outcome to score."
        if len(drawn) < len(found)
        else ""
    )
    notes += (
        " AUC within a level runs lower than overall, as the column itself can't help."
        if measure == "AUC" and len(drawn) > 0
        else ""
    )
    return Chart(key, title, source(run, model) + notes, numbers, figure, formats)


def _verdict_on(run: Run, model: str, name: str, level: pd.Series) -> str:
    score, overall = (
        wording.number(each, _segment_format(run)) for each in (level["Score"], segments.overall(run, model))
    )
    measure = segments.measure(run).replace("Ac", "ac")
    return f"where {name} is {level['Level']}: {measure} is {score}, against {overall} overall"


@repeatable
def weak_spots(run: Run, model: str) -> Chart:
    found = segments.weakest(run, model)
    if len(found):
        title = f"The model is clearly weak {_verdict_on(run, model, found['Column'][0], found.iloc[0])}"
    else:
        title = "No kind of claim is predicted clearly worse than the rest: even the worst may be chance"
        found = segments.worst_levels(run, model).head(5)
    names = found["Column"].astype(str) + ": " + found["Level"].astype(str)
    return _segment_chart(run, model, f"weak-spots:{model}", title, found, names)


@repeatable
def score_by(run: Run, model: str, name: str) -> Chart:
    found, worst = segments.by_column(run, model, name), segments.worst_levels(run, model, name)
    title = f"No level of {name} is predicted clearly worse than the rest"
    for _, level in worst[worst["weak"] & (worst["Column"] == name)].iterrows():
        title = f"By {name}, the model is clearly weak {_verdict_on(run, model, 'it', level)}"
    return _segment_chart(run, model, f"score-by:{model}:{name}", title, found, found["Level"])


@repeatable
def rules_of_the_tree(run: Run) -> Chart:
    found, style = tree_rules(run), outcome_format(run)
    names = {"Predicted": "Chance", "Actual": "Right"} if run.target.classes else {}
    numbers = found.rename(columns=names).drop(columns=[] if run.target.classes else "Then")
    covered = wording.number(min(1, found["Claims"].sum() / run.used), "share", places=0)
    title = f"A decision tree in {counted(len(found), 'rule')}, for {covered} of claims"
    formats: dict[str, Format] = {"Claims": "count", "Checked": "count"}
    formats |= {names.get(name, name): style for name in ("Predicted", "Actual")}
    notes = "The first fold's tree. The last column is from the checked claims, which it did not see."
    return Chart("tree-rules", title, f"{caption(run, 'tree')} {notes}", numbers, None, formats)
