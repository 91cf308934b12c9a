"""Charts of one column: alone, and against the outcome."""

import pandas as pd
import plotly.graph_objects as go

from claimdash import wording
from claimdash.book.chronology import year_columns
from claimdash.book.grouping import EMPTY, Groups, groups
from claimdash.book.roles import exposure_column, task_of, value_words
from claimdash.book.understanding import book_of
from claimdash.book.values import sampled_distinct
from claimdash.exploring import breakdown
from claimdash.exploring.summary import describe
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.table import Table
from claimdash.vocabulary import terms
from claimdash.wording import Format, number, tally

HISTOGRAM_BARS = 24
CATEGORY_BARS = 12
FEW_ROWS = 30


def heading(name: str, *taken: str) -> str:
    """A user's column name as a heading beside ours, which it may happen to equal."""
    return heading(f"{name} ", *taken) if name in taken else name


def is_private(table: Table, *columns: str | None) -> bool:
    """Whether a chart of these columns would name single claims or people."""
    return not {*book_of(table).personal, *book_of(table).identifiers, *table.columns("text")}.isdisjoint(
        columns
    )


def class_colours(outcome: Groups) -> dict[str, str]:
    return {text: theme.series_colour(place) for place, text in enumerate(outcome.labels)} | {
        EMPTY: theme.MUTED
    }


def thin_labels(figure: go.Figure, periods: int) -> None:
    """A long run of periods needs only some of them named, and those can then stand upright."""
    if periods > 12:
        step = next((step for step in (2, 3, 4, 6, 12) if periods <= 10 * step), periods // 8)
        figure.update_layout(xaxis_dtick=step, xaxis_tickangle=0)


def _label_edges(figure: go.Figure, bands: list[str]) -> None:
    """A histogram's axis names where each band starts. Zero and blanks are named under their own bars."""
    ticks = {}
    for place, text in enumerate(bands):
        start, *rest = text.split(" ")
        if not rest:
            ticks[float(place)] = text
        elif start not in ("under", "over"):
            ticks[place - 0.5] = start
    step = 1 + len(ticks) * max(map(len, ticks.values()), default=0) // 100
    shown = {
        place: text for turn, (place, text) in enumerate(ticks.items()) if turn % step == 0 or text == EMPTY
    }
    figure.update_layout(
        xaxis={
            "tickmode": "array",
            "tickvals": list(shown),
            "ticktext": list(shown.values()),
            "ticks": "outside",
        }
    )


def histogram_groups(table: Table, name: str) -> Groups:
    ordered = table.kinds[name] in ("number", "date")
    return groups(
        table,
        name,
        HISTOGRAM_BARS * (1 + (table.kinds[name] == "date")) if ordered else CATEGORY_BARS,
        even=True,
    )


@repeatable
def distribution(table: Table, name: str) -> Chart:
    parts, column = histogram_groups(table, name), heading(name, table.nouns, "Share")
    numbers = pd.DataFrame(
        {column: parts.labels, table.nouns: parts.sizes(), "Share": parts.sizes() / len(table)}
    )
    apart = {EMPTY: "are empty", parts.others: "have rarer values"} | (
        {"0": "are zero"} if parts.banded else {}
    )
    is_apart = numbers[column].isin(list(apart))
    # A bar of zeros or blanks that dwarfs the rest would hide the shape, so it is told in words.
    told = is_apart & (numbers[table.nouns] > 3 * numbers[table.nouns][~is_apart].max())
    caption = f"{table.caption}." + (" Bands widen as values grow (a log scale)." if parts.log else "")
    for text, rows, share in numbers[told].itertuples(index=False):
        caption += (
            f" Not drawn: {wording.counted(rows, table.noun)} ({number(share, 'share')}) that {apart[text]}."
        )
    figure = draw.bars(
        numbers[~told],
        column,
        table.nouns,
        format="count",
        horizontal=not parts.ordered,
        touching=parts.banded or table.kinds[name] == "date",
        colours=dict.fromkeys(numbers[column][is_apart], theme.MUTED),
    )
    if parts.banded:
        _label_edges(figure, numbers[column][~told].tolist())
    title = _distribution_title(table, name, numbers.set_index(column)["Share"])
    return Chart(
        f"distribution:{name}",
        title,
        caption,
        numbers,
        figure,
        {table.nouns: "count", "Share": "share"},
        is_private(table, name),
    )


def _distribution_title(table: Table, name: str, shares: pd.Series) -> str:
    filled, facts = shares.drop(EMPTY, errors="ignore"), describe(table, name)
    rows = table.nouns.lower() + (" that have one" if facts["missing"] else "")
    filled = (filled / filled.sum()).drop([histogram_groups(table, name).others], errors="ignore")
    if filled.empty:
        return f"{name} is always empty"
    if table.kinds[name] == "date":
        return f"{name} runs from {facts['min'][:4]} to {facts['max'][:4]}, and peaks in {filled.idxmax()}"
    if not histogram_groups(table, name).banded:
        top = filled.idxmax()
        if filled[top] < 0.01:
            return f"{name} has {tally(facts['distinct'])} different values, and none is common"
        if len(filled) == 2 and (flags := [text for text in filled.index if text.casefold() in terms.YES]):
            return (
                f"{wording.number(filled[flags[0]], 'share')} of {rows} show "
                f"{value_words(table, name, flags[0])}"
            )
        return (
            f"{name} is most often {_named(table, name, top)}, in "
            f"{wording.number(filled[top], 'share')} of {rows}"
        )
    if facts["median"] == 0 and filled.get("0", 0) >= 0.25:
        return f"{name} is zero in {wording.number(filled['0'], 'share')} of {rows}"
    low, middle, high = (
        wording.number(facts[key], book_of(table).format_of(name)) for key in ("q1", "median", "q3")
    )
    return f"{name} is typically {middle}, with half its values from {low} to {high}"


def _named(table: Table, name: str, level: str) -> str:
    """Years, dates and bands need no quotation marks."""
    return f'"{level}"' if table.kinds[name] == "category" else level


def has_density(table: Table, name: str) -> bool:
    return (
        table.kinds[name] == "number"
        and sampled_distinct(table, name) > CATEGORY_BARS
        and name not in year_columns(table)
    )


@repeatable
def density(table: Table, name: str, target: str | None = None) -> Chart:
    """A smooth curve of a number, or one for each outcome."""
    outcome = breakdown.outcome_groups(table, target) if target else None
    curves, log = breakdown.densities(table, name, outcome)
    column = heading(name, "Density", "Group")
    numbers = curves.set_axis(["Group", column, "Density"], axis=1)
    figure = draw.lines(
        numbers,
        column,
        "Density",
        series="Group" if outcome else None,
        x_format=book_of(table).format_of(name),
        log_x=log,
        colours=class_colours(outcome) if outcome else None,
        filled=not outcome,
    )
    figure.update_layout(yaxis_showticklabels=False)
    peaks = numbers.loc[numbers.groupby("Group")["Density"].idxmax()].sort_values(column)
    places = [
        wording.number(float(f"{value:.3g}"), book_of(table).format_of(name)) for value in peaks[column]
    ]
    title = f"{name} peaks near {places[0]}" if places else f"{name} has too few values for a curve"
    if len(set(places)) > 1:
        first, last = peaks["Group"].iloc[[0, -1]]
        title += f' where {target} is "{first}", and near {places[-1]} where it is "{last}"'
    caption = f"{table.caption}. A smoothed histogram."
    caption += " Each curve has the same area, however many rows it stands for." if outcome else ""
    caption += " Log scale, of values above zero." if log else ""
    if len(table) > breakdown.DENSITY_ROWS:
        caption += f" From a sample of {tally(breakdown.DENSITY_ROWS)} rows."
    formats: dict[str, Format] = {column: book_of(table).format_of(name), "Density": "number"}
    return Chart(
        f"density:{name}:{target}", title, caption, numbers, figure, formats, is_private(table, name)
    )


@repeatable
def outcome_by(table: Table, name: str, target: str) -> Chart:
    """The mix of classes, or the average amount, in each group of a column."""
    parts = groups(table, name, CATEGORY_BARS)
    build = _mix_by if task_of(table, target) == "classification" else _average_by
    numbers, figure, lead, what, format = build(table, name, parts, target)
    column = numbers.columns[0]
    solid = numbers[numbers[lead].notna()]
    title = f"{target} by {name}"
    if solid[lead].nunique() > 1:
        ends = solid.loc[[solid[lead].idxmin(), solid[lead].idxmax()]]
        low, high = (
            f"{wording.number(row[lead], format)} for {_named(table, name, row[column])}"
            + (f" ({wording.counted(row[table.nouns], table.noun)})" if row[table.nouns] < FEW_ROWS else "")
            for _, row in ends.iterrows()
        )
        title = f"By {name}, {what} runs from {low} to {high}"
    caption = f"{table.caption}. In brackets is how many each bar stands for."
    caption += f" {table.nouns} with no {target} are not counted." if table.frame[target].hasnans else ""
    if few := (numbers[table.nouns] < FEW_ROWS).sum():
        caption += f" With under {FEW_ROWS} each, {few} of these groups may be far off by chance."
    formats: dict[str, Format] = {**dict.fromkeys(numbers.columns[2:], format), table.nouns: "count"}
    return Chart(
        f"outcome:{name}:{target}", title, caption, numbers, figure, formats, is_private(table, name)
    )


Built = tuple[pd.DataFrame, go.Figure, str, str, Format]


def _counted(numbers: pd.DataFrame) -> pd.DataFrame:
    """A share or an average says little without the count behind it."""
    counts = numbers.iloc[:, 1].map(lambda count: f" ({wording.number(count, 'count')})")
    return numbers.assign(**{numbers.columns[0]: numbers.iloc[:, 0] + counts})


def _mix_by(table: Table, name: str, parts: Groups, target: str) -> Built:
    outcome = breakdown.outcome_groups(table, target)
    found = breakdown.breakdown(table, [parts], outcome=outcome)
    rows, mix = found.mix.sum(axis=1), breakdown.shares(found.mix)
    overall = found.mix.sum() / rows.sum()
    lead = overall.idxmin() if len(overall) == 2 else ((mix - overall) ** 2).mul(rows, axis=0).sum().idxmax()
    headings = {text: f'Share "{text}"' for text in mix.columns}
    column = heading(name, table.nouns, "Share", "Outcome", *headings.values())
    numbers = pd.concat(
        [pd.DataFrame({column: found.keys[0], table.nouns: rows}), mix.rename(columns=headings)], axis=1
    )[rows > 0]
    if len(overall) == 2:
        usual = draw.Reference(
            overall[lead], f"All {table.nouns.lower()}, {wording.number(overall[lead], 'share')}"
        )
        figure = draw.bars(
            _counted(numbers),
            column,
            headings[lead],
            format="share",
            horizontal=not parts.ordered,
            references=[usual],
        )
    else:
        tidy = (
            mix[rows > 0]
            .set_axis(_counted(numbers)[column])
            .stack()
            .rename_axis([column, "Outcome"])
            .reset_index(name="Share")
        )
        figure = draw.bars(
            tidy,
            column,
            "Share",
            series="Outcome",
            format="share",
            horizontal=not parts.ordered,
            stacked=True,
            colours=class_colours(outcome),
        )
    return numbers, figure, headings[lead], f"the share of {value_words(table, target, lead)}", "share"


def _average_by(table: Table, name: str, parts: Groups, target: str) -> Built:
    """With an exposure, a fair average is per unit of it."""
    exposure = exposure_column(table, target)
    exposure = None if exposure == name else exposure
    lead = f"{target} per unit of {exposure}" if exposure else f"Average {target}"
    column, format = heading(name, table.nouns, lead), book_of(table).format_of(target)
    rows, rates, overall = breakdown.rates(table, parts, target, exposure)
    numbers = pd.DataFrame({column: parts.labels, table.nouns: rows, lead: rates})[rows > 0]
    usual = draw.Reference(overall, f"All {table.nouns.lower()}, {wording.number(overall, format)}")
    figure = draw.bars(
        _counted(numbers), column, lead, format=format, horizontal=not parts.ordered, references=[usual]
    )
    return numbers, figure, lead, lead if exposure else f"the average {target}", format
