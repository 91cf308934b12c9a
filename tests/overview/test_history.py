import datetime
import os
import random

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from claimdash import ClaimdashError, month_end, read
from claimdash.charts.overview import development
from claimdash.edits import Filter
from claimdash.overview import durations, triangles
from claimdash.overview.movement import movement
from claimdash.overview.pack import Pack
from claimdash.overview.standing import standing
from claimdash.synthetic import history
from tests.overview.books import LEDGER, charts, csv, extract, listed

BOOKS = int(os.environ.get("CLAIMDASH_BOOKS", 6))
# Taylor and Ashe (1983), as Mack (1993) gives it.
TAYLOR_ASHE = """357848 1124788 1735330 2218270 2745596 3319994 3466336 3606286 3833515 3901463
352118 1236139 2170033 3353322 3799067 4120063 4647867 4914039 5339085
290507 1292306 2218525 3235179 3985995 4132918 4628910 4909315
310608 1418858 2195047 3757447 4029929 4381982 4588268
443160 1136350 2128333 2897821 3402672 3873311
396132 1333217 2180715 2985752 3691712
440832 1288463 2419861 3483130
359480 1421128 2864498
376686 1363294
344014"""
# Freireich and others (1963). A plus is censored.
FREIREICH = "6 6 6 6+ 7 9+ 10 10+ 11+ 13 16 17+ 19+ 20+ 22 23 25+ 32+ 32+ 34+ 35+"


def random_ledger(seed):
    """With some claims that reopen, and some payments that are taken back."""
    rows = history.transactions(seed, 80 + 40 * (seed % 5), "2021-01-01", "2023-12-31")
    again = rows[rows.Status != "Open"].sample(frac=0.15, random_state=seed)
    later = again["Transaction Date"] + pd.to_timedelta(
        np.random.default_rng(seed).integers(1, 400, len(again)), "D"
    )
    again = again.assign(
        **{"Transaction Date": later, "Status": "Open", "Payment": -again.Payment / 4, "Reserve": 700}
    )
    return pd.concat([rows, again.round({"Payment": 2})]).sort_values("Transaction Date", kind="stable")


def plain_triangle(states, figure, months):
    """Sums from the extracts themselves, by the period of the loss and the months since it began."""
    cells = {}
    for day, claims in states.items():
        starts = claims["Loss Date"].dt.to_period("Y" if months == 12 else "Q").dt.start_time
        for start, total in claims.assign(Claims=1).groupby(starts)[figure].sum().items():
            cells[start, (day.year - start.year) * 12 + day.month - start.month + 1] = total
    return cells


@pytest.mark.parametrize("seed", range(BOOKS))
def test_extracts_snapshots_and_transactions_are_one_book(seed):
    rows, chance = random_ledger(seed), random.Random(seed)
    grain, months = chance.choice([("Year", 12), ("Quarter", 3)])
    days = list(pd.date_range("2021-03-31", "2023-12-31", freq="YE" if months == 12 else "QE"))
    states = {day: history.extract(rows, day) for day in days}
    files = [csv(claims, f"{chance.random()}.csv", day) for day, claims in states.items()]
    chance.shuffle(files)
    as_at, since = (
        days[chance.choice([-1, -2] if months == 3 else [-1])],
        days[chance.randrange(len(days) - 2)],
    )
    forms = [files, [csv(history.snapshots(rows, days).sample(frac=1, random_state=seed))], [csv(rows)]]

    now, then = (states[day].set_index("Claim Number") for day in (as_at, since))
    was_open, is_open = then.Status == "Open", now.Status == "Open"
    new = ~now.index.isin(then.index)
    moves = now.Incurred - then.Incurred.reindex(now.index, fill_value=0)
    for form in forms:
        table = read(*form, filters=(Filter.as_at(as_at.date()),))
        assert month_end(table, since.date()) == {
            "as_at": str(as_at.date()),
            "claims": len(now),
            "open": is_open.sum(),
            **{name.lower(): round(now[name].sum(), 2) for name in ("Paid", "Outstanding", "Incurred")},
            "movement": {
                "since": str(since.date()),
                "new": new.sum(),
                "new_open": (new & is_open).sum(),
                "closed": (was_open & ~is_open[then.index]).sum(),
                "reopened": (~was_open & is_open[then.index]).sum(),
                "gone": 0,
                "gone_open": 0,
                **{
                    name.lower(): round(now[name].sum() - then[name].sum(), 2)
                    for name in ("Paid", "Incurred")
                },
            },
        }
        parts = movement(standing(table), since.date()).parts("incurred")
        assert parts["new"].change == round(moves[new].sum(), 2)
        assert parts["down"].change == round(moves[~new & (moves < 0)].sum(), 2)
        assert round(sum(each.change for each in parts.values()), 2) == round(moves.sum(), 2)
        for figure in ("Paid", "Incurred", "Claims"):
            found = triangles.triangle(standing(table), figure, grain)
            plain = plain_triangle(
                {day: each for day, each in states.items() if day <= as_at}, figure, months
            )
            ours = pd.DataFrame(found.values, found.starts, found.ages).stack().dropna()
            assert plain.keys() <= set(ours.index)
            assert ours.to_dict() == pytest.approx(
                {cell: plain.get(cell, 0) for cell in ours.index}, abs=0.006
            )


def test_taylor_and_ashe():
    rows = [
        (f"C{origin}", f"{2001 + origin}-03-15", f"{2001 + origin + age}-12-31", int(paid))
        for origin, line in enumerate(TAYLOR_ASHE.splitlines())
        for age, paid in enumerate(line.split())
    ]
    table = read(csv(pd.DataFrame(rows, columns=["Claim No", "Loss Date", "As At", "Paid to Date"])))
    chart = development.chain_ladder(table, Pack(), "Paid")
    factors = "3.490607 1.747333 1.457413 1.173852 1.103824 1.086269 1.053874 1.076555 1.017725"
    assert [f"{each:.6f}" for each in chart.numbers["Factor to next age"].dropna()[::-1]] == factors.split()
    assert round(chart.numbers["Still to come"].iloc[-1]) == 18_680_856
    assert "18,680,856 more than so far" in chart.title
    assert listed(development.triangle(table, Pack(), "Paid"), 1, "36")["Paid to Date"].tolist() == [2170033]


def test_freireich():
    end, rows = pd.Timestamp("2024-06-30"), []
    for number, text in enumerate(FREIREICH.split()):
        days, still = pd.Timedelta(days=int(text.rstrip("+"))), text.endswith("+")
        start = end - (days if still else pd.Timedelta(days=50 + number))
        rows.append((f"C{number}", start, "Open" if still else "Closed", None if still else start + days))
    frame = pd.DataFrame(rows, columns=["Claim No", "Report Date", "Status", "Closed Date"])
    chart = charts(csv(frame, as_at=end))["time-to-close"]
    assert chart.numbers["Days"].tolist() == [6, 7, 10, 13, 16, 22, 23]
    assert chart.numbers["Share still open"].round(4).tolist() == [
        0.8571,
        0.8067,
        0.7529,
        0.6902,
        0.6275,
        0.5378,
        0.4482,
    ]
    assert chart.title == "Half of the claims close within 23 days"


def test_kaplan_meier_equals_scipy():
    rng = np.random.default_rng(0)
    days, closed = rng.integers(0, 60, 300).astype(float), rng.random(300) < 0.6
    ours = durations.kaplan_meier(days, closed)
    theirs = stats.ecdf(stats.CensoredData(days[closed], right=days[~closed])).sf.evaluate(ours["days"])
    np.testing.assert_allclose(ours["still_open"], theirs)


def test_a_ledger_shows_when_claims_closed_without_a_closing_date():
    ledger = charts(csv(LEDGER), filters=(Filter.as_at("2024-12-31"),))
    dated = charts(extract("2024-12-31"))
    for key in ("time-to-close", "by-month", "open-by-age", "averages"):
        pd.testing.assert_frame_equal(ledger[key].numbers, dated[key].numbers)


def test_gone_reopened_and_recoded_claims():
    before = history.extract(LEDGER, "2024-11-30").set_index("Claim Number")
    still = history.extract(LEDGER, "2024-12-31").set_index("Claim Number").Status == "Open"
    gone, (reopened, redated, recoded) = (
        still[before.index].idxmax(),
        before.index[before.Status == "Settled"][:3],
    )

    def changed(frame):
        frame = frame.set_index("Claim Number").drop(gone)
        frame.loc[reopened, ["Status", "Closed Date"]] = "Open", None
        frame.loc[redated, "Loss Date"] = pd.Timestamp("2022-01-01")
        frame.loc[recoded, "Cause"] = "Flood"
        return frame.reset_index()

    files = extract("2024-12-31", changed), extract("2024-11-30")
    found, figures = charts(*files), month_end(read(*files))
    assert [figures["movement"][key] for key in ("gone", "gone_open", "reopened")] == [1, 1, 1]
    for key, column in (("roll-forward", "Claims"), ("movement", "Amount"), ("reconciliation", "Incurred")):
        *steps, end = found[key].numbers[column]
        assert round(sum(steps), 2) == end
    assert listed(found["roll-forward"], 4)["Claim Number"].tolist() == [gone]
    assert set(found["recoded"].numbers["Claim Number"]) == {redated, recoded}
    assert "that left the file" in found["movement"].title


def test_one_extract_goes_back_by_its_dates_and_gives_no_money():
    true = history.extract(LEDGER, "2023-06-30")
    figures = month_end(read(extract("2024-12-31"), filters=(Filter.as_at("2023-06-30"),)))
    assert (figures["claims"], figures["open"]) == (len(true), (true.Status == "Open").sum())
    assert figures["paid"] is figures["incurred"] is figures["movement"] is None
    moved = month_end(read(extract("2024-12-31")), datetime.date(2023, 6, 30))["movement"]
    assert moved["new"] == len(history.extract(LEDGER, "2024-12-31")) - len(true)
    assert moved["incurred"] is moved["reopened"] is None
    with pytest.raises(ClaimdashError, match="earlier date"):
        month_end(read(extract("2024-12-31")), datetime.date(2025, 1, 1))


def test_today_s_status_and_reserve_on_old_payments_say_nothing_of_the_past():
    rows, today = LEDGER[LEDGER["Transaction Date"] <= "2024-12-31"], history.extract(LEDGER, "2024-12-31")
    rows = rows.drop(columns=["Status", "Reserve"]).merge(
        today[["Claim Number", "Status", "Outstanding", "Closed Date"]]
    )
    true = history.extract(LEDGER, "2023-06-30")
    figures = month_end(read(csv(rows), filters=(Filter.as_at("2023-06-30"),)))
    assert (figures["open"], figures["paid"]) == ((true.Status == "Open").sum(), round(true.Paid.sum(), 2))
    assert figures["outstanding"] is None


def test_lists_of_open_claims_are_whole_extracts():
    def still_open(frame):
        return frame[frame.Status == "Open"]

    figures = month_end(read(extract("2024-11-30", still_open), extract("2024-12-31", still_open)))
    assert figures["open"] == len(still_open(history.extract(LEDGER, "2024-12-31")))
    assert figures["movement"]["closed"] == 0 < figures["movement"]["gone_open"]


def test_a_filter_picks_claims_as_they_stand_with_their_whole_history():
    now, then = (
        history.extract(LEDGER, day).set_index("Claim Number") for day in ("2024-12-31", "2024-06-30")
    )
    kept = now[(now.Incurred > 3000) & (now.Status == "Settled")]
    rules = (Filter("Incurred", ("3000",), test="over"), Filter("Status", ("Settled",)))
    figures = month_end(read(extract("2024-06-30"), extract("2024-12-31"), filters=rules))
    assert figures["claims"] == len(kept) and figures["movement"]["new"] == len(
        kept.index.difference(then.index)
    )
    assert figures["movement"]["incurred"] == round(
        kept.Incurred.sum() - then.Incurred.reindex(kept.index).sum(), 2
    )


def test_the_public_books(real_data):
    rx = read(real_data / "lossrx-snapshots.csv.gz")
    moved = movement(standing(rx), datetime.date(2018, 12, 31))
    assert [len(each.rows) for each in moved.roll_forward.values()] == [219, 12, 255, 1]
    parts = moved.parts("incurred")
    assert (parts["new"].change, parts["up"].change, len(parts["up"].rows)) == (
        6_715_676.23,
        6_674_057.76,
        275,
    )
    assert round(parts["down"].change + parts["gone"].change, 2) == -1_596_673.89
    lossdb = month_end(read(real_data / "lossdb-wc-snapshots.csv.gz"))
    assert (lossdb["claims"], lossdb["open"], lossdb["incurred"]) == (3621, 331, 24_982_669.57)


@pytest.mark.parametrize("titled", [True, False])
def test_a_file_for_each_class_is_one_extract(titled):
    files = [
        csv(part, f"{day} {injury}.csv", titled and day)
        for day in ("2024-12-31", "2024-10-31")
        for claims in [history.extract(LEDGER, day)]
        for injury, part in claims.groupby(claims.Cause == "Injury")
    ]
    ours, whole = (month_end(read(*each)) for each in (files, [extract("2024-10-31"), extract("2024-12-31")]))
    assert ours["movement"] | {"since": ""} == whole["movement"] | {"since": ""}


def test_costs_below_zero_and_a_named_period_change_nothing():
    def as_accounts(frame):
        return frame.assign(**{name: -frame[name] for name in ("Paid", "Outstanding", "Incurred")})

    days = {"2024-11-30": "November 2024", "2024-12-31": "December 2024"}
    files = [
        csv(as_accounts(history.extract(LEDGER, day)).assign(Period=name), f"{name}.csv")
        for day, name in days.items()
    ]
    assert month_end(read(*files)) == month_end(read(*map(extract, days)))
    assert month_end(read(files[0])) == month_end(read(extract("2024-11-30")))


def test_a_ledger_of_changes_in_the_reserve():
    changes = LEDGER.Reserve - LEDGER.groupby("Claim Number").Reserve.shift(fill_value=0)
    ledgers = LEDGER, LEDGER.drop(columns="Reserve").assign(**{"Reserve Change": changes})
    balances, flows = (month_end(read(csv(each), filters=(Filter.as_at("2024-06-30"),))) for each in ledgers)
    assert flows == balances
