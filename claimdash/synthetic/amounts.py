"""Vehicle-years in the shape of Allstate's Claim Prediction Challenge: nearly all amounts are zero."""

from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

CONTEST_ROWS = 13_184_290
SHARE_ABOVE_ZERO = 0.0073
MAKES, MODELS, SUBMODELS = 75, 1_300, 2_700
LEVELS = (10, 3, 6, 3, 3, 5, 4, 3, 2, 3, 6, 6)
SHARES_UNKNOWN = (0.002, 0.37, 0.001, 0.43, 0.43, 0.002, 0.54, 0.001, 0, 0.001, 0.002, 0.002)


def _letters(codes: np.ndarray, levels: int) -> pd.Categorical:
    """Codes as A, B, C and so on. The code -1 becomes a question mark."""
    return pd.Categorical.from_codes(codes + 1, ["?", *ascii_uppercase[:levels]])


def _catalogue(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Each submodel's columns, its share of the road and its log relative risk."""
    model = np.sort(rng.integers(MODELS, size=SUBMODELS))
    make = np.sort(rng.integers(MAKES, size=MODELS))[model]
    makes = np.array([ascii_uppercase[code // 26] + ascii_uppercase[code % 26] for code in range(MAKES)])
    models = makes[make] + "." + model.astype(str)
    columns = {
        "Blind_Make": pd.Categorical(makes[make]),
        "Blind_Model": pd.Categorical(models),
        "Blind_Submodel": pd.Categorical(models + "." + np.arange(SUBMODELS).astype(str)),
    }
    risk = rng.normal(0, 0.1, MAKES)[make] + rng.normal(0, 0.08, SUBMODELS)
    for number, (levels, unknown) in enumerate(zip(LEVELS, SHARES_UNKNOWN, strict=True), start=1):
        codes = rng.choice(levels, SUBMODELS, p=rng.dirichlet(np.full(levels, 2)))
        if number in (1, 3, 6):
            risk += rng.normal(0, 0.2, levels)[codes]
        columns[f"Cat{number}"] = _letters(np.where(rng.random(SUBMODELS) < unknown, -1, codes), levels)
    size = rng.normal(size=SUBMODELS)  # Length, weight and power move together.
    band = np.clip(4 + 1.3 * size, 1, 7).round().astype(int).astype(str)
    columns["OrdCat"] = pd.Categorical(np.where(rng.random(SUBMODELS) < 0.001, "?", band))
    measures = 0.7 * size[:, None] + 0.7 * rng.normal(size=(SUBMODELS, 8))
    columns |= {f"Var{number + 1}": measures[:, number].round(7) for number in range(8)}
    risk += 0.2 * measures[:, 0] - 0.15 * measures[:, 4] + 0.2 * np.maximum(measures[:, 7], 0)
    popularity = rng.lognormal(0, 1.2, SUBMODELS)
    return pd.DataFrame(columns), popularity / popularity.sum(), risk


def contest(rows: int, seed: int = 0, *, first_row: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """The 35 columns, and each row's true mean amount. Pieces of one seed share the same effects."""
    world = np.random.default_rng(seed)
    catalogue, popularity, submodel_risk = _catalogue(world)
    policy_risk, policy_shares = world.normal(0, 0.25, 15), world.dirichlet(np.full(15, 0.7))
    rng = np.random.default_rng([seed, first_row + 1])

    # Draw more vehicles than are needed. Each stays insured for one to three years in a row.
    household = np.cumsum(rng.random(rows) < 0.6)
    position = np.arange(rows) - np.searchsorted(household, household) + 1
    years = rng.integers(1, 4, rows)
    vehicle = np.repeat(np.arange(rows), years)[:rows]
    year = 2005 + rng.integers(4 - years)[vehicle] + np.arange(rows) - np.searchsorted(vehicle, vehicle)
    submodel = rng.choice(SUBMODELS, rows, p=popularity)[vehicle]
    model_year = np.maximum(2006 - rng.gamma(2, 3.5, rows).astype(int), 1981)[vehicle]
    home = household[vehicle]
    policy = rng.choice(15, rows + 1, p=policy_shares)[home]
    marks = rng.poisson(0.15, (rows, 4))

    risk = submodel_risk[submodel] + policy_risk[policy] - 0.03 * (year - model_year)
    risk += 0.35 * marks[:, 1] + 0.25 * marks[:, 2] + rng.normal(0, 0.2, rows + 1)[home]
    chance = np.exp(risk) * SHARE_ABOVE_ZERO / np.exp(risk).mean()
    size = 180 * np.exp(0.1 * catalogue["Var2"].to_numpy()[submodel]) * 1.04 ** (year - 2005)
    amount = (rng.random(rows) < chance) * size * rng.lognormal(-(1.3**2) / 2, 1.3, rows)
    identifiers = {
        "Row_ID": first_row + 1 + np.arange(rows),
        "Household_ID": first_row + 1 + home,
        "Vehicle": position[vehicle],
        "Calendar_Year": year,
        "Model_Year": model_year,
    }
    frame = pd.concat([pd.DataFrame(identifiers), catalogue.iloc[submodel].reset_index(drop=True)], axis=1)
    frame["NVCat"] = _letters(policy, 15)
    for number in range(4):
        frame[f"NVVar{number + 1}"] = ((marks[:, number] - 0.15) / np.sqrt(0.15)).round(7)
    frame["Claim_Amount"] = amount.round(4)
    return frame, chance * size


def write_contest(path: Path, rows: int = CONTEST_ROWS, seed: int = 0, piece: int = 500_000) -> None:
    """Write a CSV piece by piece, so that memory stays level at any number of rows."""
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        for first_row in range(0, rows, piece):
            frame, _ = contest(min(piece, rows - first_row), seed, first_row=first_row)
            if first_row == 0:
                file.write(",".join(frame.columns).encode() + b"\n")
            pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)
