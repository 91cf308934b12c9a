"""Each headline and title, read back against its own table, over random books. A new form of title fails."""

import os
import re

import numpy as np
import pandas as pd
import pytest

from claimdash import verdict
from claimdash.charts import deciding, explaining
from claimdash.charts.comparing import amounts, classes, compare, scores
from claimdash.charts.exploring import explore, explore_columns, totals
from claimdash.comparing.scores import SCORES, score_keys
from claimdash.deciding.worklist import default_review, review_with
from claimdash.explaining.factors import default_class
from claimdash.exploring.pivot import Field, Measure, Pivot
from tests.modelling.making import book, run_of

BOOKS = int(os.environ.get("CLAIMDASH_BOOKS", 12))
FIGURE = r"-?[\d,.]*\d%?"
READERS = {}


def shows(text, value):
    """Whether the value rounds to the figure."""
    digits, scale = text.rstrip("%").replace(",", ""), 100 if text.endswith("%") else 1
    return abs(float(digits) - value * scale) <= 0.5001 * 10 ** -len(digits.partition(".")[2])


def reads(pattern):
    """# is a figure, and @ a name."""
    return lambda reader: READERS.setdefault(
        pattern.replace("#", f"({FIGURE})").replace("@", "(.+?)"), reader
    )


def among(table, claims, fewest):
    return table[table[claims] >= int(fewest or 0)]


THIN = r"(?: \(\d+ claims?\))?"
THICK = r"(?:, among \w+ of (\d+) or more)?"


@reads("@ (?:has the best .+|are too close to call)")
def board(table, names):
    scored = table.iloc[:, 1].dropna()
    top = scored.idxmin() if table.columns[1] == "Deviance" else scored.idxmax()
    return top == 0 and names.startswith(table["Model"][0]) and table["Standing"][0] in ("Best", "Leads")


@reads("No model clearly beats the baseline")
def no_leader(table):
    return not table["Standing"].isin(["Best", "Leads"]).any()


@reads(r"@ of @ is #(?:, and runs from # to # across \w+)?")
def folds(table, score, model, whole, low, high):
    own = table[model]
    return shows(low or whole, own.min()) and shows(high or whole, own.max())


@reads('@ catches # of # "@" claims, with # false alarms')
def catches(table, model, caught, all_of_them, rare, alarms):
    cells = table[table["Model"] == model].pivot(index="Actual", columns="Predicted", values="Claims")
    hits = cells.loc[rare, rare]
    return all(
        map(shows, (caught, all_of_them, alarms), (hits, cells.loc[rare].sum(), cells[rare].sum() - hits))
    )


@reads('@ gets # right(?:, and most often takes "@" for "@")?')
def right(table, model, share, actual, said):
    cells = table[table["Model"] == model].set_index(["Actual", "Predicted"])["Claims"]
    wrong = cells[[one != other for one, other in cells.index]]
    return shows(share, 1 - wrong.sum() / cells.sum()) and wrong.get((actual, said), 0) == wrong.max()


@reads('@ is weakest on "@", finding # of them' + THICK)
def weakest_class(table, model, label, share, fewest):
    recall = among(table, "Claims", fewest).set_index(table.columns[0])[
        "Recall" if "Recall" in table else "Share found"
    ]
    return recall[label] == recall.min() and shows(share, recall.min())


@reads("@ (?:has|have) the highest F score, #")
def highest_f(table, models, figure):
    row = table.set_index("Score").loc["F score"]
    return all(name in models for name in row.index[row == row.max()]) and shows(figure, row.max())


@reads('Finding "@": @ has the highest @, #')
def curve(table, label, model, area, figure):
    areas = {name.split(" (")[0]: float(name[-6:-1]) for name in table["Model"].unique()}
    drawn = table[table["Model"].str.startswith(model)]
    under = np.trapezoid(drawn.iloc[:, 2], drawn.iloc[:, 1])
    return areas[model] == max(areas.values()) == float(figure) and (
        "AUC" not in area or abs(under - areas[model]) < 0.01
    )


@reads("The # of .+ that @ ranks highest hold # of .+")
def lorenz(table, top, model, share):
    _, x, y = table[table["Model"] == model].to_numpy().T
    return shows(share, np.interp(float(top[:-1]) / 100, x.astype(float), y.astype(float)))


@reads("@: actual .+ is # in its lowest tenth and # in its highest")
def lift(table, model, low, high):
    return shows(low, table["Actual"].iloc[0]) and shows(high, table["Actual"].iloc[-1])


@reads("@ is furthest off where @ is @: # predicted, # actual" + THICK)
def furthest(table, model, column, level, predicted, actual, fewest):
    rows = among(table, "Claims", fewest).set_index(table.columns[0])
    misses = (rows["Actual"] - rows["Predicted"]).abs()
    return (
        misses[level] == misses.max()
        and shows(predicted, rows["Predicted"][level])
        and shows(actual, rows["Actual"][level])
    )


@reads("Half of the predictions of @ are within #, and # are too low")
def errors(table, model, usual, low):
    shares = table.set_index("Prediction")["Claims"] / table["Claims"].sum()
    under, over = (shares.filter(like=words).sum() for words in ("too low", "too high"))
    return under - 0.005 <= float(low[:-1]) / 100 <= 1.005 - over


@reads("The largest clear effect on .+: @, @, multiplies it by #")
def largest_effect(table, name, level, size):
    clear = table[(table["Low"] > 1) | (table["High"] < 1)]
    top = clear.loc[np.log(clear["Relativity"]).abs().idxmax()]
    return (top["Input"], top["Level"]) == (name, level) and shows(size, top["Relativity"])


@reads("No input has a clear effect on .+")
def no_effect(table):
    return not ((table["Low"] > 1) | (table["High"] < 1)).any()


@reads(r"The best .+ is #: @ in set-up (\d+).*")
def best_set_up(table, figure, model, number):
    scored = table.iloc[:, 2]
    top = table.loc[scored.idxmin() if scored.name == "Deviance" else scored.idxmax()]
    return top["Model"] == model and top["Set-up"].startswith(number) and shows(figure, top.iloc[2])


@reads("@ matters? most for .+?(?:, then @)?")
def matters_most(table, first, second):
    order = table.sort_values(table.columns[1], ascending=False)["Columns"].tolist()
    return order[0] == first and second in (None, *order[1:2])


@reads("@ clearly matters? for .+")
def matters(table, name):
    return table.set_index("Columns")["Lowest"][name] > 0


@reads(r"@ alone moves the .+ from # \(@\) to # \(@\)" + THICK)
def alone(table, name, least, low, most, high, fewest):
    own = among(table, "Claims", fewest).set_index("Level").iloc[:, -1]
    return (
        (own[low], own[high]) == (own.min(), own.max()) and shows(least, own.min()) and shows(most, own.max())
    )


@reads("The model is clearly weak where @ is @: .+ is #, against # overall")
def weak(table, column, level, figure, overall):
    return shows(figure, table.set_index(["Column", "Level"]).iloc[:, 1][column, level])


@reads("The .+ are off in places: where the model said #, it came to #")
def off(table, said, happened):
    return any(shows(said, row.Predicted) and shows(happened, row.Actual) for row in table.itertuples())


@reads(r"Reviewing # claims? finds # .+, against # at random")
def finding(table, count, caught, blind):
    if "Caught" in table:
        return shows(caught, table["Caught"].iloc[0]) and shows(blind, table["Caught"].iloc[-1])
    own = table.set_index("Claims reviewed").loc[int(count.replace(",", ""))]
    return shows(caught, own["By the model"]) and shows(blind, own["At random"])


@reads(r"Reviewing # claims? finds # .+ random\. That (saves|loses) #\. Choosing .*at random (saves|loses) #")
def reviewing(table, count, caught, *savings):
    ours, blind = table.iloc[0], table.iloc[-1]
    pairs = zip(savings[::2], savings[1::2], (ours["Saved"], blind["Saved"]), strict=True)
    return shows(caught, ours["Caught"]) and all(
        shows("-" * (verb == "loses") + text, own) for verb, text, own in pairs
    )


@reads("The top # are each expected to repay their review: that (saves|loses) #")
def worthwhile(table, count, verb, saved):
    own = table.set_index("Claims reviewed")["By the model"][int(count.replace(",", ""))]
    return shows("-" * (verb == "loses") + saved, own)


@reads('@ is most often "@", in # of claims(?: that have one)?')
def commonest(table, name, value, share):
    rows = table.set_index(table.columns[0])["Claims"].drop("(empty)", errors="ignore")
    return rows[value] == rows.max() and shows(share, rows.max() / rows.sum())


@reads("@ tells most about .+")
def tells_most(table, name):
    return table.set_index("Column")["How much it tells"].idxmax() == name


@reads(f'By @, the (?:share of (".+")|average .+) runs from # for "?@"?{THIN} to # for "?@"?{THIN}')
def runs_from(table, name, label, least, low, most, high):
    rows = table.set_index(table.columns[0])
    own = rows.get("What happened", rows.get(f"Share {label}", rows.iloc[:, -1]))
    return (
        (own[low], own[high]) == (own.min(), own.max()) and shows(least, own.min()) and shows(most, own.max())
    )


@reads("The .+ is # where @ is @, and # where it is @")
def happened(table, most, name, high, least, low):
    return runs_from(table, name, None, least, low, most, high)


@reads("# of claims need no review: .+ right for #.*")
def no_review(table, share, right):
    return 0 < float(share[:-1]) <= 100 * table["Share decided"].max() + 0.05


@reads("# of the # unreviewed claims would be wrong")
def unreviewed(table, wrong, decided):
    rightly, wrongly = table["Decided rightly"].sum(), table["Decided wrongly"].sum()
    return shows(wrong, wrongly) and shows(decided, rightly + wrongly)


@reads("@ is highest for @, at #")
def highest_total(table, value, level, figure):
    own = table.set_index(table.columns[0])[value]
    return own[level] == own.max() and shows(figure, own.max())


@reads(r"The busiest \w+ (?:is|starts on) @, with # claims")
def busiest(table, period, count):
    return highest_total(table, "Claims", period, count)


@reads("No column is more than # empty; @ has the most gaps")
def gaps(table, cutoff, name):
    own = table.set_index("Column")["Share empty"]
    return own.idxmax() == name and own.max() <= float(cutoff[:-1]) / 100


# These state no figure and no order that their tables hold.
UNCHECKABLE = (
    "No column clearly helps|No kind of claim|No single column|.+ hardly moves|The .+ match what happened|"
    "No cut-off can|No claim is expected|.+ is typically"
)


def untrue(chart):
    for pattern, reader in READERS.items():
        if found := re.fullmatch(pattern, chart.title):
            return not reader(chart.numbers, *found.groups())
    return not re.match(UNCHECKABLE, chart.title)


def varied_run(seed):
    frame, target = book(seed, [0, 0.3, 1, 2][seed // 2 % 4])
    random = np.random.default_rng(seed)
    frame.loc[random.random(len(frame)) < 0.01, "Cause"] = "Rare cause"
    frame.loc[random.random(len(frame)) < 0.05, "Region"] = None
    frame["Loss Date"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(
        random.integers(1095, size=len(frame)), "D"
    )
    choices = [{"folds": 3}, {"folds": 6}, {"holdout": 0.3}, {"time": "Loss Date", "folds": 2}][
        random.integers(4)
    ]
    if target == "Cost" and random.random() < 0.6:
        frame["Guess"] = (frame["Cost"] * random.lognormal(0, random.uniform(0.2, 1.2), len(frame))).round()
        choices |= {"estimate": "Guess", "drop": ["Guess"]}
    if target == "Status" and random.random() < 0.5:
        frame.loc[random.random(len(frame)) < random.choice([0.005, 0.3]), "Status"] = "Withdrawn"
    return run_of(frame, target, ["linear", "tree", "neighbours"], **choices)


@pytest.mark.parametrize("seed", range(BOOKS))
def test_every_title_is_true_of_its_table(seed):
    run = varied_run(seed)
    table, target, model = run.table, run.plan.target, run.trained[0]
    charts = [
        *compare.charts(run),
        *deciding.charts(run, model, default_review(run)),
        *explaining.charts(run, model),
        explaining.as_it_happened(run, model, "Cause", default_class(run)),
        *deciding.worklist_charts(run, model, default_review(run)),
        *deciding.worklist_charts(run, model, review_with(run, cost=20, value=900, recovered=0.5)),
        *explore.overview(table, target),
        *(scores.by_fold(run, key) for key in score_keys(run)),
        scores.set_ups(run, [run]),
        explaining.what_matters(run, model),
        explaining.weak_spots(run, model),
        explaining.one_input(run, model, "Cause", default_class(run)),
        explore_columns.outcome_by(table, "Cause", target),
    ]
    if run.target.classes:
        charts += [
            classes.averages(run),
            classes.curves(run, 0, "roc"),
            classes.curves(run, 0, "precision"),
            classes.per_class(run, "tree"),
        ]
    else:
        charts += [
            amounts.lorenz(run),
            amounts.errors(run, model),
            amounts.relativities(run),
            amounts.actual_against_expected(run, model, "Cause"),
        ]
        charts += [
            totals.chart_of(table, Pivot((Field("Cause"),), None, (Measure(how, "Cost"),)))
            for how in ("Total", "Average")
        ]
    assert [chart.title for chart in charts if untrue(chart)] == []

    found, board = verdict(run), scores.leaderboard(run).numbers.set_index("Model")
    shown = board[SCORES[run.target.deciding].name]
    own, blind = re.search(f"({FIGURE}), against ({FIGURE})", found.text).groups()
    named = board.index[0] if found.best != "baseline" else run.name(model)
    assert (
        named in found.text.split(" with ")[0]
        and shows(own, shown[named])
        and shows(blind, shown["Baseline"])
    )
    for key in score_keys(run):
        if SCORES[key].name in board:
            figure = re.search(f" is ({FIGURE})", scores.by_fold(run, key).title)[1]
            assert shows(figure, board[SCORES[key].name].drop("Baseline").iloc[0])


def test_a_false_title_is_caught():
    chart = scores.by_fold(varied_run(5), "deviance")
    assert not untrue(chart)
    assert untrue(type(chart)(chart.key, chart.title, "", chart.numbers.map(lambda cell: cell * 2)))
