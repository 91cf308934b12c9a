"""All that a project can say about its open claims, from whichever forecasts it has trained."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from claimdash.errors import ClaimdashError
from claimdash.forecasting import closing
from claimdash.forecasting.dated import dated
from claimdash.forecasting.panel import AGE
from claimdash.modelling import questions
from claimdash.modelling.run import Run
from claimdash.modelling.study import Question, Study
from claimdash.overview import durations, losses
from claimdash.overview.standing import Standing
from claimdash.predicting import forecast
from claimdash.predicting.scoring import NewClaims
from claimdash.project.project import Project
from claimdash.project.sources import Filters, Sources
from claimdash.table import Finding, Table, cached
from claimdash.wording import number

FORECASTS: tuple[Question, ...] = ("closing", "open_cost")
EXPECTED, SHORTFALL, CLOSING = "expected final cost", "shortfall", "chance of closing in 12 months"
LOW, HIGH, PAID, RESERVE = "range low", "range high", "paid so far", "reserve held"
PARTS = {"open_cost": "final cost", "closing": "tested chance of closing"}


@dataclass(frozen=True, eq=False)
class Outlook:
    """`rows` are the open claims' positions in `now`. `findings` say why a part is None."""

    now: Standing
    rows: np.ndarray
    costs: forecast.Costs | None
    chances: np.ndarray | None
    closing: tuple[Run, str] | None
    large: float
    findings: list[Finding]

    @property
    def median_days(self) -> float | None:
        lives = durations.lives(self.now)
        return None if lives is None else durations.median_days(lives.curve(self.now))


def studies(project: Project) -> list[Study]:
    """The forecasts that the claims allow: the project's own where it has them, or else the usual."""
    own = {each.study.question: each.study for each in project.set_ups if not each.past}
    return [
        own.get(each, Study(question=each)) for each in FORECASTS if not questions.why_not(project.rows, each)
    ]


def run_for(project: Project, question: Question, filters: Filters) -> Run | None:
    """The chosen run if it is of that question, or else the latest that is."""
    own = [each for each in project.set_ups if each.run and each.run.trained and not each.past]
    own = [each for each in own if (each.study.question, each.filters) == (question, filters)]
    return max(own, key=lambda each: (each is project.set_up, each.number)).run if own else None


def forecasts_of(project: Project) -> list[tuple[Run, str]]:
    """Where the chosen run is a forecast: that of cost and that of closing, each with its model."""
    if not (run := project.run) or not run.study.is_forecast:
        return []
    runs = (run_for(project, question, run.table.reading.options.filters) for question in FORECASTS[::-1])
    return [(each, project.model_of(each)) for each in runs if each]


def outlook(project: Project, filters: Filters) -> Outlook:
    runs = [run_for(project, question, filters) for question in FORECASTS]
    closes, cost = ((run, project.model_of(run)) if run else None for run in runs)
    return _outlook(project.sources.rows(filters), cost, closes, project.pack.large)


@cached
def _outlook(
    rows: Table, cost: tuple[Run, str] | None, closes: tuple[Run, str] | None, large: float | None
) -> Outlook:
    now = questions.whole_book(rows)
    open_rows = np.zeros(0, int) if now.money.open is None else np.flatnonzero(now.money.open)
    chances = forecast.predicted(*closes) if closes else _by_age_alone(now) if len(open_rows) else None
    runs: dict[Question, tuple[Run, str] | None] = {"open_cost": cost, "closing": closes}
    whys = {question: "" if run else questions.why_not(rows, question) for question, run in runs.items()}
    findings = [
        Finding("no_forecast", "warning", f"There is no {PARTS[question]}. {why}")
        for question, why in whys.items()
        if why and (question == "open_cost" or why != whys["open_cost"])
    ]
    limit = large if large is not None else 0.0 if now.cost is None else losses.usual_threshold(now.cost)
    return Outlook(now, open_rows, cost and forecast.costs(*cost), chances, closes, limit, findings)


def _by_age_alone(now: Standing) -> np.ndarray | None:
    try:
        known = dated(now)
    except ClaimdashError:
        return None
    enough = (
        known.span >= closing.YEAR and np.isfinite(known.ends[known.known]).sum() >= closing.FEWEST_TO_LEARN
    )
    return closing.chances(known, known.open_now()[AGE], known.today) if enough else None


@cached
def worklist(found: Outlook) -> pd.DataFrame:
    """A row for each open claim, by its place among them, with the largest shortfall first."""
    blank, costs = np.full(len(found.rows), np.nan), found.costs
    listed = pd.DataFrame(
        {
            EXPECTED: costs.expected.round(2) if costs else blank,
            SHORTFALL: (costs.expected - costs.booked).round(2) if costs else blank,
            CLOSING: blank if found.chances is None else found.chances.round(4),
        }
    )
    if explained := (costs.run, costs.model) if costs else found.closing:
        listed = listed.join(forecast.reasons_for(*explained))
    if costs:
        listed[LOW], listed[HIGH] = (costs.quantile(share).round(2) for share in (0.05, 0.95))
        listed[f"chance of passing {number(found.large, 'money')}"] = costs.chance_over(found.large).round(4)
        listed[PAID], listed[RESERVE] = costs.paid.round(2), (costs.booked - costs.paid).round(2)
    if costs and costs.rough and costs.has_reserves:
        lifted = costs.booked > forecast.predicted(costs.run, costs.model)
        listed.loc[lifted, "reason 3"] = (
            "Its handler has booked more than that, and a larger reserve takes more of any shortfall"
        )
    listed = listed.sort_values([SHORTFALL, EXPECTED, CLOSING], ascending=[False, False, True], kind="stable")
    if costs and not costs.has_reserves:
        return listed.assign(**{SHORTFALL: np.nan, RESERVE: np.nan})
    return (
        listed.assign(**{PAID: np.nan, RESERVE: np.nan}) if costs and found.now.money.paid is None else listed
    )


def in_their_files(sources: Sources, claims: Table) -> NewClaims:
    """These claims with the rows that the user's own files have for them."""
    whole = sources.whole
    wanted = pd.MultiIndex.from_frame(claims.origin.astype({"source": str}))
    near = np.flatnonzero(whole.origin["source"].isin(wanted.levels[0]))
    claim_of = wanted.get_indexer(pd.MultiIndex.from_frame(whole.origin.iloc[near].astype({"source": str})))
    layouts = tuple(each for each in whole.reading.layouts if each.source in wanted.levels[0])
    digests = {each.sha256 for each in layouts}
    files = tuple(
        file for file, digest in zip(sources.files, sources.digests, strict=False) if digest in digests
    )
    sheet = replace(
        whole.take(near[claim_of >= 0]), name=claims.name, reading=replace(whole.reading, layouts=layouts)
    )
    return NewClaims(files, sheet, claims, claim_of[claim_of >= 0])


@cached
def undecided(run: Run, sources: Sources) -> NewClaims | None:
    """The claims that a study of the outcome answers for."""
    if run.study.question != "outcome":
        return None
    rows = np.flatnonzero(run.table.frame[run.plan.target].isna())
    return replace(in_their_files(sources, run.table.take(rows)), undecided=True) if len(rows) else None
