"""A book with a history, which can be written as transactions, as snapshots or as one extract."""

import numpy as np
import pandas as pd

from claimdash.synthetic.draws import days, look_up, numbered, pick

# Share of claims, usual cost, usual days to settle.
CAUSES = {
    "Collision": (40, 2_400, 70),
    "Windscreen": (20, 380, 15),
    "Theft": (12, 5_500, 90),
    "Storm": (6, 1_900, 60),
    "Fire": (3, 11_000, 150),
    "Injury": (19, 14_000, 480),
}
REGIONS = {"North": 3, "South": 3, "East": 2, "West": 2}
STORM_DAY = 0.72  # How far through the years it falls.


def transactions(
    seed: int, claims: int, start: str = "2020-01-01", end: str = "2025-12-31", inflation: float = 0.04
) -> pd.DataFrame:
    """Each claim's whole life, past `end` too. Slow claims cost more, and first reserves run low on them."""
    rng = np.random.default_rng(seed)
    span = (pd.Timestamp(end) - pd.Timestamp(start)).days + 1
    cause, when = pick(rng, {name: facts[0] for name, facts in CAUSES.items()}, claims), rng.random(claims)
    when[(cause == "Storm") & (rng.random(claims) < 0.25)] = STORM_DAY
    _, usual_cost, usual_days = look_up(cause, CAUSES).T
    lawyer = (cause == "Injury") & (rng.random(claims) < 0.5)
    slowness = rng.lognormal(0, 0.6, claims) * np.where(lawyer, 1.5, 1)
    life = np.ceil(usual_days * slowness)
    cost = usual_cost * slowness**0.7 * rng.lognormal(0, 0.6, claims) * (1 + inflation) ** (when * span / 365)
    declined = rng.random(claims) < np.where(cause == "Theft", 0.2, 0.05)
    loss = pd.Timestamp(start) + days(when * span)
    reported = loss + days(rng.exponential(np.where(cause == "Injury", 40, 5)))
    book = pd.DataFrame(
        {
            "Loss Date": loss,
            "Report Date": reported,
            "Cause": cause,
            "Region": pick(rng, REGIONS, claims),
            "Lawyer": np.where(lawyer, "Yes", "No"),
        }
    )
    book.insert(
        0, "Claim Number", numbered("HC-", 10_001 + np.argsort(np.argsort(reported, kind="stable")), 5)
    )

    steps = 2 + rng.poisson(np.minimum(life / 150, 6))
    own = np.repeat(np.arange(claims), steps)
    turn = np.arange(len(own)) - np.repeat(np.cumsum(steps) - steps, steps)
    last = turn == steps[own] - 1
    done = np.where(last, 1, np.where(turn == 0, 0, (turn - rng.random(len(own))) / (steps[own] - 1)))
    paid = np.where(declined[own], 0, cost[own] * np.where(last, 1, 0.6 * done**1.5)).round(2)
    # The handler starts from the cause's usual cost, and learns the truth as the claim runs.
    guess = np.exp(
        (1 - done) * np.log(usual_cost[own]) + done * np.log(cost[own]) + rng.normal(0, 0.2, len(own))
    )
    rows = book.iloc[own].reset_index(drop=True)
    rows["Transaction Date"] = rows["Report Date"] + days(done * life[own])
    rows["Status"] = np.where(last, np.where(declined[own], "Declined", "Settled"), "Open")
    rows["Payment"] = np.where(turn == 0, 0, np.diff(paid, prepend=0)).round(2)
    rows["Reserve"] = np.where(last, 0, np.maximum(guess - paid, 100).round(-1))
    return rows.sort_values(["Transaction Date"], kind="stable", ignore_index=True)


def extract(rows: pd.DataFrame, day: str | pd.Timestamp) -> pd.DataFrame:
    """One row a claim, as the claims system would export it on that day."""
    known = rows[rows["Transaction Date"] <= day]
    latest = known.drop_duplicates("Claim Number", keep="last").set_index("Claim Number").sort_index()
    paid = known.groupby("Claim Number")["Payment"].sum().round(2)
    figures = {
        "Closed Date": latest["Transaction Date"].where(latest["Status"] != "Open"),
        "Paid": paid,
        "Outstanding": latest["Reserve"],
        "Incurred": (paid + latest["Reserve"]).round(2),
    }
    return latest.drop(columns=["Transaction Date", "Payment", "Reserve"]).assign(**figures).reset_index()


def snapshots(rows: pd.DataFrame, dates: list[str]) -> pd.DataFrame:
    parts = {pd.Timestamp(day): extract(rows, day) for day in dates}
    return pd.concat(parts, names=["As At"]).reset_index(level=0).reset_index(drop=True)


def premiums(claims: int, first: int = 2020, last: int = 2025) -> pd.DataFrame:
    """About one vehicle in ten has a claim each year. Prices rise by 5% a year."""
    share = pd.Series(REGIONS) / sum(REGIONS.values())
    table = pd.MultiIndex.from_product(
        [range(first, last + 1), share.index], names=["Year", "Region"]
    ).to_frame(index=False)
    years = (10 * claims / (last - first + 1) * table["Region"].map(share)).round()
    return table.assign(
        **{
            "Earned Premium": (years * 850 * 1.05 ** (table["Year"] - first)).round(-2),
            "Vehicle Years": years,
        }
    )
