"""Motor claims: a policy has an accident, the file moves through its stages, and a ledger follows it."""

import numpy as np
import pandas as pd

from claimdash.synthetic.draws import days, look_up, numbered, pick, pick_by_row

FIRST_DAY = pd.Timestamp("2014-01-01")
SPAN_DAYS = 1461
STATUS_SHARES = {"Closed": 38.4, "Notification": 11.0, "Pending": 13.2, "Re-open": 1.3, "Settled": 36.1}
BRANCHES = {"Central": 30, "North": 18, "South": 16, "East": 14, "West": 13, "Airport": 9}
# Share of policies, price when new, mean age of the vehicle, mean age of its driver.
VEHICLES = {
    "Hatchback": (30, 16_000, 8, 33),
    "Saloon": (27, 27_000, 7, 46),
    "SUV": (15, 48_000, 4, 49),
    "Van": (13, 30_000, 6, 39),
    "Lorry": (8, 110_000, 9, 45),
    "Motorcycle": (7, 6_000, 5, 26),
}
# Odds under comprehensive and under third-party cover, usual cost, spread of its log, usual days to pay.
CAUSES = {
    "Collision": (46, 0, 2_600, 0.9, 70),
    "Windscreen": (24, 0, 320, 0.35, 12),
    "Theft": (6, 0, 9_000, 0.6, 120),
    "Storm or fire": (5, 0, 3_400, 0.9, 60),
    "Third-party damage": (14, 72, 1_900, 0.9, 130),
    "Third-party injury": (5, 28, 11_000, 1.3, 420),
}
ROLES = ("Surveyor", "Garage", "Towing", "Legal", "Medical", "Salvage", "Reinsurer", "Police", "Broker")


def accidents(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    """Who claimed, for what and when, in order of report. `Cost` is the loss, which nobody knows yet."""
    policies = 3 * rows
    vehicle = pick(rng, {name: facts[0] for name, facts in VEHICLES.items()}, policies)
    _, price, usual_vehicle_age, usual_driver_age = look_up(vehicle, VEHICLES).T
    vehicle_age = np.minimum(rng.gamma(2.5, usual_vehicle_age / 2.5), 30).round()
    driver_age = np.minimum(18 + rng.gamma(4, (usual_driver_age - 18) / 4), 88).round()
    value = (price * (0.1 + 0.9 * 0.87**vehicle_age) * rng.lognormal(0, 0.2, policies)).round(-2)
    third_party = rng.random(policies) < 1 / (1 + np.exp((11 - vehicle_age) / 2))
    branch = pick(rng, BRANCHES, policies)
    branch[(vehicle == "Lorry") & (rng.random(policies) < 0.5)] = "Airport"

    policy = rng.integers(policies, size=rows)
    odds = np.array([facts[:2] for facts in CAUSES.values()], dtype=float).T[third_party[policy].astype(int)]
    causes = list(CAUSES)
    on_two_wheels = vehicle[policy] == "Motorcycle"
    odds[on_two_wheels, causes.index("Windscreen")] = 0
    odds[on_two_wheels, causes.index("Theft")] *= 7
    odds[driver_age[policy] < 25, causes.index("Collision")] *= 1.8
    odds[branch[policy] == "North", causes.index("Storm or fire")] *= 4
    cause = pick_by_row(rng, causes, odds)
    _, _, usual_cost, spread, _ = look_up(cause, CAUSES).T

    reported = np.sort(rng.uniform(0, SPAN_DAYS, rows))
    delay = rng.exponential(np.where(cause == "Third-party injury", 35, 5))
    cost = usual_cost * rng.lognormal(0, spread) * 1.06 ** (reported / 365)
    own_vehicle = ~np.char.startswith(cause, "Third-party")
    cost = np.where(own_vehicle, np.minimum(cost * (value[policy] / 14_000) ** 0.45, value[policy]), cost)
    serious = np.isin(cause, ["Theft", "Third-party injury"])
    police = rng.random(rows) < np.where(serious, 0.93, np.where(cause == "Windscreen", 0.02, 0.25))
    return pd.DataFrame(
        {
            "Claim Number": numbered("CL-", 100_001 + np.arange(rows), 6),
            "Policy Number": numbered("PN-", policy + 1, 6),
            "Name of Insured": numbered("Insured ", policy + 1, 5),
            "Loss Date": FIRST_DAY + days(reported) - days(delay),
            "Claim Date": FIRST_DAY + days(reported),
            "Branch": branch[policy],
            "Cover": np.where(third_party[policy], "Third party", "Comprehensive"),
            "Cause": cause,
            "Vehicle": vehicle[policy],
            "Vehicle Age": vehicle_age[policy],
            "Vehicle Value": value[policy],
            "Driver Age": driver_age[policy],
            "Police Report": np.where(police, "Yes", "No"),
            "Cost": cost,
        }
    )


def _statuses(rng: np.random.Generator, claims: pd.DataFrame) -> np.ndarray:
    """Recent and slow claims tend to be open; small ones tend to be closed without a formal settlement."""
    age = (claims["Claim Date"].max() - claims["Claim Date"]).dt.days.to_numpy() + 30
    usual_days = look_up(claims["Cause"], CAUSES)[:, 4] * np.where(claims["Branch"] == "West", 2, 1)
    progress, size = np.log(age / usual_days), np.log(claims["Cost"].to_numpy() / 2_000)
    odds = np.exp(np.column_stack([-0.35 * size, -0.7 * progress, -0.5 * progress, 0.4 * size, 0.1 * size]))
    shares = np.array(list(STATUS_SHARES.values())) / 100
    for _ in range(20):  # Rescale each status's odds until the whole file has the study's shares.
        odds /= odds.sum(axis=1, keepdims=True)
        odds *= shares / odds.mean(axis=0)
    return pick_by_row(rng, list(STATUS_SHARES), odds)


def _handled(rng: np.random.Generator, claims: pd.DataFrame) -> np.ndarray:
    """Where each claim stands on the last day, after a life that follows from what was known on its first.

    It waits to be assessed, is worked on, and is then settled, or closed because there was nothing to pay.
    """
    rows, cause, fault = len(claims), claims["Cause"], claims["Driver at Fault"]
    _, _, usual_cost, _, usual_days = look_up(cause, CAUSES).T
    slowness = np.where(claims["Branch"] == "West", 2, 1) * np.where(fault == "Disputed", 2, 1)
    assessed = rng.gamma(2, usual_days / 6) * slowness
    ended = assessed + usual_days * slowness * (claims["Cost"] / usual_cost) ** 0.3 * rng.lognormal(
        0, 0.6, rows
    )
    # People withdraw a claim that is hardly above their excess, and we owe nothing for another's fault.
    withdrawn = 1 / (1 + (claims["Cost"] / (1.5 * claims["Excess"])) ** 3)
    not_liable = look_up(fault, {"Yes": 0.03, "Disputed": 0.45, "No": 0.9})
    unpaid = np.where(cause.str.startswith("Third-party"), not_liable, np.maximum(withdrawn, 0.05))
    unpaid = np.where((cause == "Theft") & (claims["Police Report"] == "No"), 0.85, unpaid)
    reopened = rng.random(rows) < np.where(cause == "Third-party injury", 0.12, 0.01)
    age = (claims["Claim Date"].max() - claims["Claim Date"]).dt.days
    return np.select(
        [age < assessed, age < ended, reopened, rng.random(rows) < unpaid],
        ["Notification", "Pending", "Re-open", "Closed"],
        "Settled",
    )


def _ledger(
    rng: np.random.Generator, claims: pd.DataFrame, status: np.ndarray, unseen: tuple[float, ...]
) -> pd.DataFrame:
    """`unseen` is, for each stage, the share of estimates that are only the usual figure for the cause."""
    rows = len(claims)
    # Status is typed by hand, so on some files the money is a stage ahead of it or behind it.
    neighbour = {
        "Notification": "Pending",
        "Pending": "Settled",
        "Settled": "Closed",
        "Closed": "Settled",
        "Re-open": "Pending",
    }
    stage = np.where(rng.random(rows) < 0.06, look_up(status, neighbour), status)

    def chance(*by_stage: float) -> np.ndarray:
        """True with the chance given for Closed, Notification, Pending, Re-open and Settled."""
        return rng.random(rows) < look_up(stage, dict(zip(STATUS_SHARES, by_stage, strict=True)))

    cost = claims["Cost"].to_numpy()
    estimate = np.maximum(cost * rng.lognormal(0.05, 0.35, rows), 50).round(-1)
    standard = chance(*unseen)
    estimate = np.where(standard, look_up(claims["Cause"], CAUSES)[:, 2], estimate)
    share_paid = np.where(stage == "Pending", rng.beta(2, 4, rows), 1)
    paid = (cost * share_paid * chance(0.3, 0.01, 0.55, 0.95, 0.99)).round(2)
    recoveries = (paid * rng.beta(2, 5, rows) * chance(0.35, 0, 0.03, 0.2, 0.12)).round(2)
    expense = (cost**0.6 * rng.lognormal(0, 0.5, rows) * chance(0.3, 0.04, 0.75, 0.9, 0.7)).round(2)
    # A finished claim releases its reserve, if it had one at the last year end. An open one holds the rest.
    released = -estimate * np.where(paid > 0, rng.beta(2, 3, rows), 1) * chance(0.75, 0, 0, 0, 0.55)
    released = np.where((stage == "Settled") & (released < 0), -estimate, released)
    held = np.maximum(estimate - paid, estimate * rng.beta(2, 8, rows)) * chance(0, 0.95, 0.9, 0.85, 0.03)
    change = np.where(held > 0, held, released).round(2) + 0.0
    net = (paid - recoveries).round(2)
    return pd.DataFrame(
        {
            "Estimated Loss": estimate,
            "Claim Paid Gross": paid,
            "Recoveries": np.where(recoveries > 0, recoveries, np.nan),
            "Net of Recoveries": net,
            "Claims Expense Paid": expense,
            "Change in Outstanding": change,
            "Claim Incurred": (net + expense + change).round(2),
        }
    )


def motor_book(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    """Claims with every everyday column. The estimate is the first, so it says nothing of the stage."""
    claims = accidents(rng, rows)
    by_accident = ~claims["Cause"].isin(["Windscreen", "Theft", "Storm or fire"])
    claims["Driver at Fault"] = np.where(
        by_accident, pick(rng, {"Yes": 5, "No": 3, "Disputed": 2}, rows), "No"
    )
    claims["Excess"] = pick(rng, {100.0: 3, 250.0: 5, 500.0: 2}, rows)
    return _with_ledger(rng, claims, _handled(rng, claims), (0.1,) * len(STATUS_SHARES))


def _with_ledger(
    rng: np.random.Generator, claims: pd.DataFrame, status: np.ndarray, unseen: tuple[float, ...]
) -> pd.DataFrame:
    book = pd.concat([claims.drop(columns="Cost"), _ledger(rng, claims, status, unseen)], axis=1)
    return book.assign(**{"Claim Status": status})


def motor_claims(rows: int = 65_535, seed: int = 0) -> pd.DataFrame:
    """An extract in the status study's shape: 58 columns, of which staff seldom fill in 47."""
    rng = np.random.default_rng(seed)
    claims = accidents(rng, rows)
    book = _with_ledger(rng, claims, _statuses(rng, claims), (0.12, 0.75, 0.08, 0.03, 0.03))
    seldom = {name: book[name] for name in ["Loss Date", *book.loc[:, "Branch":"Police Report"]]}
    for role in ROLES:
        seldom[f"{role} Office"] = pd.Series(pick(rng, BRANCHES, rows))
        seldom[f"{role} Contacted"] = book["Claim Date"] + days(rng.exponential(10, rows))
        seldom[f"{role} Fee"] = pd.Series(rng.lognormal(5, 0.8, rows).round(2))
        seldom[f"{role} Reply"] = pd.Series(pick(rng, {"Received": 6, "Awaited": 3, "Disputed": 1}, rows))
    seldom["Excess"] = pd.Series(pick(rng, {100.0: 3, 250.0: 5, 500.0: 2}, rows))
    sparse = {
        name: values.where(rng.random(rows) < rng.uniform(0.01, 0.12)) for name, values in seldom.items()
    }
    return pd.concat([book.drop(columns=list(sparse), errors="ignore"), pd.DataFrame(sparse)], axis=1)
