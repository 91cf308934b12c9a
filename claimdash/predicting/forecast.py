"""What a back-tested run says about the claims that are open now."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from claimdash.book.understanding import book_of
from claimdash.comparing import backtest
from claimdash.comparing.intervals import Z_90
from claimdash.comparing.verdict import RESERVES_WIN, verdict
from claimdash.explaining import reasons
from claimdash.forecasting import panel
from claimdash.forecasting.from_closed import above_the_reserves, unfloored
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import final_model
from claimdash.predicting.ranges import band_edges
from claimdash.table import Table, cached
from claimdash.wording import counted, listing, number, rounded, styled

CLAIMS_A_BAND, MOST_BANDS = 150, 4
LEAST_ERROR = 0.05  # Of a method, however well a few past dates went.


@cached
def open_claims(run: Run) -> Table:
    return replace(run.table.take(panel.present_rows(run.table)), noun="open claim")


@cached
def predicted(run: Run, model: str) -> np.ndarray:
    found = final_model(run, model).predict(open_claims(run).frame)
    return found.clip(max=1) if run.plan.target == panel.CLOSES else found


@dataclass(frozen=True, eq=False)
class Costs:
    """An entry for each open claim. `misses` has, for each band of claims, the outcomes over their forecasts.

    It is `rough` if it comes from one extract. There a miss is of the whole cost, and else of what is unpaid.
    `unfloored` is the total before it is raised to the reserves.
    """

    run: Run
    model: str
    paid: np.ndarray
    booked: np.ndarray
    expected: np.ndarray
    bands: np.ndarray
    misses: list[np.ndarray]
    rough: bool
    unfloored: float

    @property
    def is_lower_bound(self) -> bool:
        return any(each.code == "lower_bound" for each in self.run.findings)

    @property
    def has_reserves(self) -> bool:
        return bool(np.any(self.booked != self.paid))

    @property
    def may_be_over_reserved(self) -> bool:
        return (
            not self.is_lower_bound and self.rough and self.unfloored < (1 - LEAST_ERROR) * self.booked.sum()
        )

    @property
    def held(self) -> str:
        """What `booked` is called."""
        return "Booked" if self.has_reserves else "Paid"

    @property
    def gap(self) -> str:
        """What `expected` less `booked` is called."""
        return "shortfall" if self.has_reserves else "cost to come"

    @property
    def _fixed(self) -> np.ndarray:
        return np.zeros(len(self.paid)) if self.rough else self.paid

    def quantile(self, share: float) -> np.ndarray:
        factors = np.array([np.quantile(each, share) for each in self.misses])[self.bands]
        found = np.maximum(self._fixed + factors * (self.expected - self._fixed), self.paid)
        return (np.minimum if share < 0.5 else np.maximum)(found, self.expected)

    def chance_over(self, limit: float) -> np.ndarray:
        needed, found = (
            (limit - self._fixed) / (self.expected - self._fixed).clip(1e-9),
            np.zeros(len(self.paid)),
        )
        for band, own in enumerate(self.misses):
            found[self.bands == band] = 1 - np.searchsorted(own, needed[self.bands == band], "right") / len(
                own
            )
        return np.where(self.paid > limit, 1.0, found)

    @property
    def range(self) -> tuple[float, float]:
        """Of the total, from the method's past errors and the spread of single claims."""
        unsure = self.expected - self._fixed
        spread = (
            unsure**2
            @ np.array([each.var() for each in self.misses])[self.bands]
            / max(unsure.sum(), 1e-9) ** 2
        )
        errors = backtest.past_errors(self.run, self.model)
        width = np.exp(Z_90 * np.sqrt(np.log1p(spread) + max(np.mean(errors**2), LEAST_ERROR**2)))
        low, high = self._fixed.sum() + unsure.sum() * np.array([1 / width, width])
        if self.may_be_over_reserved:
            low = self.unfloored / width
        low = self.expected.sum() if self.is_lower_bound else low
        return float(max(low, self.paid.sum())), float(high)


@cached
def costs(run: Run, model: str) -> Costs:
    frame, rough = open_claims(run).frame, run.plan.target == panel.FINAL
    paid = frame[panel.PAID].to_numpy()
    reserves = frame[panel.RESERVE].to_numpy() if panel.RESERVE in frame else np.zeros(len(frame))
    own, then = predicted(run, model), run.predicted(model)
    outcomes = backtest.cells(run, panel.PROJECTED)
    if rough:
        settled = backtest.cells(run, panel.FINAL)[backtest.cells(run, panel.UNSETTLED) == 0]
        largest = settled.max(initial=0) or np.inf
        expected = above_the_reserves(own, paid, reserves, largest)
        total = unfloored(own, paid, reserves, largest)
    else:
        expected = paid + own
        total = float(expected.sum())
    limits = band_edges(then, CLAIMS_A_BAND, MOST_BANDS)
    bands = np.searchsorted(limits, then)
    misses = [np.sort((outcomes / then)[bands == band]) for band in range(len(limits) + 1)]
    misses = [each / each.mean() if each.any() else each + 1 for each in misses]
    bands = np.searchsorted(limits, own)
    return Costs(run, model, paid, paid + reserves, expected, bands, misses, rough, total)


def headline(found: Costs) -> str:
    """Such as "378 open claims are booked at 8.3m. We expect 13.9m"."""
    one, held = len(found.paid) == 1, rounded(found.booked.sum())
    booked, paid = ("is", "has") if one else ("are", "have")
    state = f"{booked} booked at {held}" if found.has_reserves else f"{paid} been paid {held}"
    start = f"{counted(len(found.paid), 'open claim')} {state}"
    if verdict(found.run).reserves_win:
        return f"{start}, and the reserves have been a better guide than our {rounded(found.expected.sum())}"
    hedge = "at least " if found.is_lower_bound else "roughly " if found.rough else ""
    return f"{start}. We expect {hedge}{rounded(found.expected.sum())}"


@styled
def notes(found: Costs) -> list[str]:
    """What must be read with it."""
    low, high = found.range
    paid = f", with the {rounded(found.paid.sum())} already paid" if found.paid.any() else ""
    spread = f"Nine times in ten it should come to between {rounded(low)} and {rounded(high)}."
    if found.is_lower_bound:
        spread = f"It could well come to {rounded(high)}, or more if slow claims cost more than any so far."
    elif found.may_be_over_reserved:
        spread = (
            f"Closed claims point to only {rounded(found.unfloored)}, so the reserves may be high. {spread}"
        )
    said = [
        f"That is their final cost{paid}. {spread}",
        "Claims that have not been reported yet are left out, and so are closed ones that may reopen.",
    ]
    if recoveries := book_of(found.run.table).having("recovery"):
        said.append(f"Every figure is before {listing(recoveries)}, past or to come.")
    if verdict(found.run).reserves_win:
        said.append(RESERVES_WIN)
    if found.rough:
        floor = "the reserves" if found.has_reserves else "what has been paid"
        said.append(
            f"It is rough. It rests on closed claims that lasted as long, and is never below {floor}. "
            "Three or more extracts, over a year or more, would show how open claims really run off."
        )
    return said + [each.for_reports for each in found.run.findings]


def closing_headline(chances: np.ndarray) -> str:
    return (
        f"About {number(chances.sum(), 'count')} of the {counted(len(chances), 'open claim')} should "
        "close within 12 months"
    )


@cached
def reasons_for(run: Run, model: str) -> pd.DataFrame:
    """The simple method's reason, and the two columns that move a claim most from that."""
    frame, weights = open_claims(run).frame, final_model(run, model).weights
    simple, closing = frame[panel.SIMPLE].to_numpy(), run.plan.target == panel.CLOSES
    top = frame.index[np.argsort(-simple, kind="stable")[: reasons.SLOW_CLAIMS]]
    parts = [
        (reasons.reasons(run, member, frame if member in reasons.QUICK_MODELS else frame.loc[top]), weight)
        for member, weight in weights.items()
        if member != "baseline"
    ]
    words = pd.DataFrame({"reason 1": _simple_reasons(run, frame, simple), "reason 2": "", "reason 3": ""})
    if parts:
        first = max((each for each, _ in parts), key=lambda each: len(each.effects))
        shares = [each.effects.reindex(first.effects.index, fill_value=0) * weight for each, weight in parts]
        effects = sum(shares[1:], shares[0])
        own = simple[first.effects.index]
        whole = reasons.Reasons(own, effects, first.cells, own, own * 0 if closing else None, first.mentions)
        words.loc[first.effects.index, ["reason 2", "reason 3"]] = whole.words(2).to_numpy()
    return words


def _simple_reasons(run: Run, frame: pd.DataFrame, simple: np.ndarray) -> list[str]:
    ages = [
        counted(round(days / 30.4), "month") if days > 45 else counted(int(days), "day")
        for days in frame[panel.AGE]
    ]
    if run.plan.target == panel.CLOSES:
        return [
            f"Of claims open for {age}, {chance:.0%} close within a year"
            for age, chance in zip(ages, simple, strict=True)
        ]
    amounts = [number(float(f"{each:.2g}"), "money") for each in simple]
    like = "and with such a reserve " if run.plan.target == panel.TO_PAY and panel.RESERVE in frame else ""
    verb = "come to" if run.plan.target == panel.FINAL else "go on to need"
    return [
        f"Claims open for {age} {like}{verb} about {amount}"
        for age, amount in zip(ages, amounts, strict=True)
    ]
