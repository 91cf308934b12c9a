"""The sample files. `python -m claimdash.synthetic.samples data` writes them again."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from claimdash.synthetic import history
from claimdash.synthetic.draws import days, look_up, numbered, pick
from claimdash.synthetic.motor import accidents, motor_book

# Share of claims, usual cost, usual days to settle.
INJURIES = {
    "Whiplash": (46, 3_200, 170),
    "Cuts and bruises": (22, 1_300, 110),
    "Fracture": (17, 14_000, 330),
    "Back": (10, 21_000, 420),
    "Head": (5, 55_000, 560),
}


def status_claims(rows: int = 2_000, new: int = 150) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Claims with a status, and others from the same book whose status is left for a model to give."""
    rng = np.random.default_rng(1)
    book = motor_book(rng, rows + new).drop(columns=["Name of Insured", "Loss Date"])
    book["Driver Age"] = book["Driver Age"].mask(rng.random(len(book)) < 0.06)
    book["Police Report"] = book["Police Report"].mask(rng.random(len(book)) < 0.15)
    fresh = book.tail(3 * new).sample(new, random_state=1).sort_index()
    return book.drop(fresh.index), fresh.drop(columns="Claim Status")


def fraud_claims(rows: int = 3_000) -> pd.DataFrame:
    """About one claim in twenty was found to be fraud."""
    rng = np.random.default_rng(2)
    claims = accidents(rng, rows)
    months = np.ceil(rng.exponential(30, rows))
    earlier = rng.poisson(0.6, rows)
    witness = rng.random(rows) < np.where(claims["Cause"].isin(["Theft", "Windscreen"]), 0.08, 0.45)
    log_odds = (
        -3.9
        + 1.9 * (months <= 4)
        + 0.55 * earlier
        - 1.2 * witness
        + 1.5 * (claims["Cause"] == "Theft")
        + 1.6 * ((claims["Cause"] == "Third-party injury") & (claims["Branch"] == "East"))
        - 1.5 * (claims["Cause"] == "Windscreen")
        + 0.9 * ((claims["Police Report"] == "No") & (claims["Cost"] > 3_000))
        + 0.6 * (claims["Driver Age"] < 27)
    )
    fraud = rng.random(rows) < 1 / (1 + np.exp(-log_odds))
    kept = [
        "Claim Number",
        "Claim Date",
        "Branch",
        "Cover",
        "Cause",
        "Vehicle",
        "Driver Age",
        "Police Report",
    ]
    return claims[kept].assign(
        **{
            "Witness": np.where(witness, "Yes", "No"),
            "Months Insured": months,
            "Earlier Claims": earlier,
            "Amount Claimed": (claims["Cost"] * np.where(fraud, 1.3, 1)).round(),
            "Fraud Found": np.where(fraud, "Yes", "No"),
        }
    )


def injury_claims(rows: int = 2_500) -> pd.DataFrame:
    """Claims settled in 2019 to 2024, whenever the accident was. Costs rise by 5% a year."""
    rng = np.random.default_rng(3)
    injury = pick(rng, {name: facts[0] for name, facts in INJURIES.items()}, rows)
    _, usual_cost, usual_days = look_up(injury, INJURIES).T
    claimant = pick(rng, {"Driver": 48, "Passenger": 30, "Cyclist": 12, "Pedestrian": 10}, rows)
    age = np.minimum(16 + rng.gamma(3, 8, rows), 90).round()
    nights = rng.poisson(usual_cost / 5_000 * rng.gamma(2, 0.5, rows)) * (usual_cost > 10_000)
    lawyer = rng.random(rows) < np.where(usual_cost > 10_000, 0.8, 0.35)
    years = np.sort(rng.uniform(0, 6, rows))
    settled = pd.Timestamp("2019-01-01") + days(365 * years)
    reported = settled - days(7 + usual_days * np.where(lawyer, 1.5, 1) * rng.lognormal(0, 0.4, rows))
    cost = usual_cost * 1.05**years * (1 + nights) ** 0.3 * rng.lognormal(0, 0.6, rows)
    cost *= np.where(lawyer, 1.7, 1) * np.where(np.isin(claimant, ["Cyclist", "Pedestrian"]), 1.35, 1)
    cost *= 1 + 0.4 * np.exp(-(((age - 45) / 15) ** 2))  # Lost earnings peak in mid-career.
    return pd.DataFrame(
        {
            "Claim Number": numbered("BI-", 20_001 + rng.permutation(rows), 5),
            "Accident Date": reported - days(rng.exponential(25, rows)),
            "Report Date": reported,
            "Settlement Date": settled,
            "Region": pick(rng, {"North": 3, "South": 3, "East": 2, "West": 2}, rows),
            "Claimant Type": claimant,
            "Age": age,
            "Injury": injury,
            "Hospital Nights": nights,
            "Lawyer": np.where(lawyer, "Yes", "No"),
            "Total Cost": cost.round(),
        }
    )


def samples() -> dict[str, str]:
    """Each sample's file name and text."""
    known, new = status_claims()
    frames = {"motor": known, "new": new, "fraud": fraud_claims(), "injury": injury_claims()}
    ends = [*(f"{year}-12-31" for year in range(2020, 2025)), "2025-11-30", "2025-12-31"]
    frames["history"] = history.snapshots(history.transactions(4, 1_300), ends)
    named = {f"{name}-claims": frame for name, frame in frames.items()} | {
        "premiums": history.premiums(1_300)
    }
    return {
        f"synthetic-{name}.csv": frame.to_csv(index=False, float_format="%.12g", lineterminator="\n")
        for name, frame in named.items()
    }


if __name__ == "__main__":
    for file_name, text in samples().items():
        Path(sys.argv[1], file_name).write_bytes(text.encode())
