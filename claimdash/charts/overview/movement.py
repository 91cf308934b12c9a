"""What changed since an earlier date."""

import numpy as np
import pandas as pd

from claimdash.book.strays import quotable
from claimdash.book.understanding import book_of
from claimdash.charts.exploring.explore_columns import is_private
from claimdash.charts.overview.parts import caption, category, money, money_format, named
from claimdash.overview.movement import Movement, Part, movement
from claimdash.overview.pack import Pack
from claimdash.overview.standing import NIL, standing
from claimdash.plotting import draw
from claimdash.plotting.chart import Chart, Listed, of_rows
from claimdash.table import Table
from claimdash.wording import Format, counted, day, listing, styled, tally

MOST_MOVERS, MOST_RECODED = 10, 30
PARTS = {"new": "New claims", "up": "Rises", "down": "Falls", "gone": "Gone from the file"}
ROLL = {
    "new_open": "New and still open",
    "reopened": "Reopened",
    "closed": "Closed",
    "gone_open": "Gone from the file",
}


def moved_in(table: Table, pack: Pack) -> Movement | None:
    """A chosen date that is no longer in the past gives way to the usual one."""
    now = standing(table, pack.currency)
    return movement(now, pack.since if pack.since and now.as_at and pack.since < now.as_at else None)


def _dates(moved: Movement) -> tuple[str, str]:
    return moved.since_when, day(moved.now.as_at) if moved.now.as_at else "the latest"


@styled
def sentence(moved: Movement) -> str | None:
    """Such as "Incurred rose by 637,354: 481,802 on 62 new claims and 155,552 on others"."""
    now, change = moved.now, moved.change("cost")
    if change is None:
        return None
    start = (
        f"{now.cost_name} {'rose' if change > 0 else 'fell'} by {money(now, abs(change))}"
        if change
        else f"{now.cost_name} did not change"
    )
    parts = moved.parts("cost")
    if not parts or not (len(parts["new"].rows) or len(parts["gone"].rows)):
        return start + (", with no new claim" if parts else "")
    only_paid = book_of(now.rows).row == "payment" and now.money.incurred is None
    # As printed, the parts still make the whole.
    digits = 0 if abs(change) >= 100 else 2
    new, gone = (round(parts[key].change, digits) for key in ("new", "gone"))
    amounts = {
        f"on {counted(len(parts['new'].rows), 'newly paid claim' if only_paid else 'new claim')}": new
        if len(parts["new"].rows)
        else None,
        "on others": round(change, digits) - new - gone,
        f"on {tally(len(parts['gone'].rows))} that left the file": gone or None,
    }
    given = {what: value for what, value in amounts.items() if value is not None}
    plain = change > 0 and min(given.values()) >= 0
    return f"{start}: " + listing(
        [
            f"{'' if plain else 'up ' if value >= 0 else 'down '}{money(now, abs(value))} {what}"
            for what, value in given.items()
        ]
    )


def _listed(part: Part, name: str) -> Listed:
    return Listed(part.table, part.rows, name)


def _shown(moved: Movement, parts: dict[str, Part]) -> dict[str, Part]:
    return {PARTS[key]: part for key, part in parts.items() if key != "gone" or len(part.rows)}


@of_rows
def waterfall(table: Table, pack: Pack) -> Chart | None:
    """Only the moves are drawn. Beside the balances they would be too small to see."""
    if (
        not (moved := moved_in(table, pack))
        or not (title := sentence(moved))
        or not (both := moved.amounts("cost"))
    ):
        return None
    parts, name = _shown(moved, moved.parts("cost") or {}), str(moved.now.cost_name)
    steps = pd.DataFrame(
        {
            "Step": [*parts, "Change"],
            "Amount": [*(each.change for each in parts.values()), moved.change("cost")],
        }
    )
    steps["Step"] = [*(f"{text} ({tally(len(each.rows))})" for text, each in parts.items()), "Change"]
    ends = pd.DataFrame(
        {
            "Step": [f"As at {each}" for each in _dates(moved)],
            "Amount": [round(each.sum(), 2) for each in both],
        }
    )
    numbers = pd.concat([ends[:1], steps[: len(parts) or 1], ends[1:]], ignore_index=True)
    figure = draw.waterfall(
        steps.rename(columns={"Amount": f"Change in {name}"}),
        "Step",
        f"Change in {name}",
        money_format(moved.now),
    )
    note = (
        f"From {money(moved.now, both[0].sum())} at {moved.since_when} to {money(moved.now, both[1].sum())}."
    )

    def behind(row: int, _: str | None) -> Listed:
        if row < len(parts):
            return _listed(list(parts.values())[row], list(parts)[row])
        changed = [each.rows for each in parts.values() if each.table is moved.now.claims]
        return Listed(
            moved.now.claims, np.sort(np.concatenate([np.zeros(0, int), *changed])), "New or changed"
        )

    unmatched = not parts and "With a claim number, it could be split into new claims and others."
    return Chart(
        "movement",
        title,
        caption(moved.now, note, unmatched),
        numbers,
        figure,
        {"Amount": money_format(moved.now)},
        behind=behind,
    )


@of_rows
def reconciliation(table: Table, pack: Pack) -> Chart | None:
    """Paid, outstanding and incurred, from then to now."""
    if not (moved := moved_in(table, pack)) or moved.was is None:
        return None
    both = {name: own for name in ("paid", "outstanding", "incurred") if (own := moved.amounts(name))}
    if len(both) < 2:
        return None
    columns = {}
    for name, (then, now) in both.items():
        parts = {key: part.change for key, part in (moved.parts(name) or {}).items()}
        moves = [parts["new"], round(parts["up"] + parts["down"], 2), parts["gone"]]
        columns[name.capitalize()] = [round(then.sum(), 2), *moves, round(now.sum(), 2)]
    first, last = _dates(moved)
    steps = [f"As at {first}", PARTS["new"], "Changes on others", PARTS["gone"], f"As at {last}"]
    changes = {name: moved.change(name) or 0 for name in list(both)[:2]}
    title = listing(
        [
            f"{name} {'rose' if each >= 0 else 'fell'} by {money(moved.now, abs(each))}"
            for name, each in changes.items()
        ]
    )

    def behind(row: int, column: str | None) -> Listed:
        parts = moved.parts((column or "").lower() if column in columns else list(both)[-1]) or {}
        own = {
            0: Part(moved.then.claims, np.arange(len(moved.then.claims)), 0),
            1: parts["new"],
            2: Part(moved.now.claims, np.union1d(parts["up"].rows, parts["down"].rows), 0),
            3: parts["gone"],
        }
        return _listed(
            own.get(row) or Part(moved.now.claims, np.arange(len(moved.now.claims)), 0), steps[row]
        )

    numbers, formats = (
        pd.DataFrame({"Step": steps, **columns}),
        dict.fromkeys(columns, money_format(moved.now)),
    )
    return Chart(
        "reconciliation",
        title[0].upper() + title[1:],
        caption(moved.now),
        numbers,
        None,
        formats,
        behind=behind,
        strong=(0, 4),
    )


@of_rows
def roll_forward(table: Table, pack: Pack) -> Chart | None:
    if not (moved := moved_in(table, pack)) or not (steps := moved.roll_forward):
        return None
    ends = [
        Part(each.claims, rows := np.flatnonzero(np.asarray(each.money.open)), len(rows))
        for each in (moved.then, moved.now)
    ]
    known = {
        ROLL[key]: part for key, part in steps.items() if key in ("new_open", "closed") or not moved.rebuilt
    }
    then, now = _dates(moved)
    parts = {f"Open at {then}": ends[0], **known, f"Open at {now}" + (" " if then == now else ""): ends[1]}
    numbers = pd.DataFrame({"Step": list(parts), "Claims": [each.change for each in parts.values()]})
    before, after = (len(each.rows) for each in ends)
    title = (
        f"Open claims stayed at {tally(after)}"
        if before == after
        else f"Open claims {'rose' if after > before else 'fell'} from {tally(before)} to {tally(after)}"
    )
    passing = int((np.asarray(moved.was) < 0).sum()) - len(steps["new_open"].rows)
    notes = (
        passing and f"Besides these, {counted(passing, 'claim')} came in and closed in between.",
        moved.rebuilt and "This is from the dates, which don't show what reopened or left the file.",
    )
    return Chart(
        "roll-forward",
        title,
        caption(moved.now, *notes),
        numbers,
        None,
        {"Claims": "count"},
        behind=lambda row, _: _listed(list(parts.values())[row], list(parts)[row]),
        strong=(0, len(parts) - 1),
    )


@of_rows
def movers(table: Table, pack: Pack) -> Chart | None:
    if not (moved := moved_in(table, pack)) or moved.was is None or not (both := moved.amounts("cost")):
        return None
    then, now = (
        np.append(moved.earlier(both[0]), both[0][moved.gone]),
        np.append(both[1], np.zeros(moved.gone.sum())),
    )
    order = np.argsort(-np.abs(now - then), kind="stable")[:MOST_MOVERS]
    if not len(order := order[np.abs(now - then)[order] > NIL]):
        return None
    gone, size = np.flatnonzero(moved.gone), len(moved.now.claims)
    places = [(moved.now, at) if at < size else (moved.then, gone[at - size]) for at in order]
    own = {"Before": then[order], "Now": now[order], "Change": (now - then)[order].round(2)}
    numbers = pd.concat(
        [named(of, pack, np.array([at]), *own, "Note") for of, at in places], ignore_index=True
    ).assign(**own)
    notes = ["Gone" if at >= size else "New" if moved.was[at] < 0 else "" for at in order]
    numbers = numbers.assign(Note=notes) if any(notes) else numbers
    first, name = own["Change"][0], moved.now.cost_name
    title = (
        f"The largest move in {name} is a {'rise' if first > 0 else 'fall'} of {money(moved.now, abs(first))}"
    )
    return Chart(
        "movers",
        title,
        caption(moved.now, f"Since {moved.since_when}."),
        numbers,
        None,
        dict.fromkeys(own, money_format(moved.now)),
        behind=lambda row, _: Listed(
            places[row][0].claims, np.array([places[row][1]]), "One of the largest movers"
        ),
    )


@of_rows
def recoded(table: Table, pack: Pack) -> Chart | None:
    """Claims whose loss date or category is another now. They move money between years or categories."""
    if not (moved := moved_in(table, pack)) or moved.was is None:
        return None
    now = moved.now
    names = [
        name
        for name in dict.fromkeys([now.date("loss_date"), category(now, pack), *now.book.categories])
        if name and not is_private(now.claims, name)
    ]
    found = [_unquoted(moved, name).assign(column=name) for name in names]
    if not found or (changes := pd.concat(found)).empty:
        return None
    changes["cost"] = 0 if now.cost is None else now.cost[changes.index]
    changes = changes.sort_values("cost", ascending=False, kind="stable")
    shown, rows = changes.head(MOST_RECODED), np.unique(changes.index)
    own = {"What changed": shown["column"], "Before": shown["before"], "Now": shown["after"]}
    own |= {} if now.cost is None else {f"{now.cost_name} now": shown["cost"]}
    numbers = (
        named(now, pack, shown.index.to_numpy(), *own)
        .iloc[:, :1]
        .assign(**{name: each.to_numpy() for name, each in own.items()})
    )
    formats: dict[str, Format] = {f"{now.cost_name} now": money_format(now)}
    return Chart(
        "recoded",
        f"{counted(len(rows), 'claim')} changed {' or '.join(changes['column'].unique())}",
        caption(
            now,
            f"Since {moved.since_when}.",
            len(changes) > MOST_RECODED and f"The largest {MOST_RECODED} are listed.",
        ),
        numbers,
        None,
        formats,
        behind=lambda *_: Listed(now.claims, rows, "Changed claims"),
    )


def _unquoted(moved: Movement, name: str) -> pd.DataFrame:
    changes = moved.recoded(name)
    sides = {"before": moved.then.claims, "after": moved.now.claims}
    return changes.assign(
        **{side: quotable(own, name, changes[side]) for side, own in sides.items() if name in own.kinds}
    )
