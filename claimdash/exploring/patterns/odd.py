"""Claims that are unlike their peers, each with a reason in the file's own terms. Odd is not fraud."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from claimdash.book import ledger, roles
from claimdash.book.understanding import book_of
from claimdash.exploring.association import association
from claimdash.exploring.patterns import columns, signals
from claimdash.exploring.patterns.conditions import band_codes, bands
from claimdash.exploring.patterns.twins import near_duplicates
from claimdash.table import Table, cached

LISTED_FROM = 3.5
MOST_LISTED = 5_000
NORM_ROWS = 30_000


@cached
def find_odd_claims(table: Table) -> pd.DataFrame:
    """At most 2% of the claims, oddest first, with their `position`, `score`, `kind` and `reason`."""
    most = int(np.clip(len(table) // 50, 20, MOST_LISTED))
    ways: list[signals.Signal] = []
    parts = []
    for signal in _signals(table):
        positions = np.flatnonzero(signal.scores >= LISTED_FROM)
        positions = positions[np.argsort(-signal.scores[positions], kind="stable")[:most]]
        parts.append(
            pd.DataFrame({"position": positions, "score": signal.scores[positions], "signal": len(ways)})
        )
        ways.append(signal._replace(scores=np.empty(0)))
    found = pd.concat(parts).sort_values("score", ascending=False, kind="stable")
    found["kind"] = [ways[number].kind for number in found["signal"]]
    found["subject"] = [ways[number].subject for number in found["signal"]]
    listed = found.drop_duplicates("position").head(most).set_index("position")
    reasons = found[found["position"].isin(listed.index)].drop_duplicates(["position", "subject"])
    texts: dict[int, list[str]] = {}
    for position, number in reasons.groupby("position").head(2)[["position", "signal"]].to_numpy():
        texts.setdefault(position, []).append(ways[number].reason(position))
    listed["reason"] = [". ".join(texts[position]) for position in listed.index]
    # The tenth claim that is odd in the same way is less news than the first that is odd in another.
    news = listed["score"] / np.sqrt(1 + listed.groupby("kind").cumcount())
    listed = listed.iloc[np.argsort(-news.to_numpy(), kind="stable")]
    return listed[["score", "kind", "reason"]].reset_index()


def _signals(table: Table) -> Iterator[signals.Signal]:
    frame, rows = table.frame, columns.sample(table, NORM_ROWS)
    names = columns.readable(table)[: columns.MOST_COLUMNS]
    full = [name for name in names if name in columns.usable(table)]
    links = association(table, tuple(full))
    categories = [name for name in columns.without_copies(table, full) if table.kinds[name] == "category"]
    values = {name: bands(rows[name], 60) for name in categories}
    peers = {name: signals.Peers(values[name], band_codes(frame, values[name])) for name in categories}
    causes = columns.usable(table, roles.likely_target(table))  # Claims are not alike for ending alike.
    in_ledger = {name for found in ledger.sums(table, book_of(table)) for name in found.columns}
    for name in names:
        if table.kinds[name] != "number":
            continue
        subject = "money" if name in book_of(table).money else name
        number = signals.Number(frame[name], rows.index.to_numpy(), subject)
        if number.varies:
            others = [
                other
                for other in peers
                if other in causes
                and not (name in full and columns.restated(table, tuple(full)).loc[name, other])
            ]
            yield number.against_peers([peers[other] for other in others])
        if number.varies and name in full:
            # A ledger's parts may differ from its total by any amount; the checks test that they add up.
            others = [
                each
                for each in full
                if each != name and table.kinds[each] == "number" and not {name, each} <= in_ledger
            ]
            closest = links.rank_strength.loc[name, others]
            for other in closest[closest > 0.6].nlargest(2).index:
                yield from number.against_number(signals.Number(frame[other], rows.index.to_numpy(), other))
    dates = [name for name in full if table.kinds[name] == "date"][:5]
    for name in dates:
        yield signals.unusual_dates(frame[name])
    for one, other in combinations(dates, 2):
        yield from signals.unusual_gaps(frame[one], frame[other])
    for one, other in combinations(categories, 2):
        if links.shared.loc[one, other] > 0.03:
            yield signals.rare_pairs(peers[one], peers[other])
    twins, shared = near_duplicates(table)
    yield signals.Signal("Possible duplicate", "twin", np.where(twins >= 0, 7.0, 0), shared)
