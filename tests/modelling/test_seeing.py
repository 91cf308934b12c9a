"""What a model may see, and what is said when it sees more."""

import numpy as np
import pandas as pd
import pytest

from claimdash import book_of, plan_study, train, verdict
from claimdash.charts.comparing import compare, scores
from claimdash.comparing import set_ups
from claimdash.comparing.method import method
from claimdash.explaining import segments
from claimdash.modelling.sample import sample_of
from claimdash.reading import from_frame
from claimdash.synthetic import motor_claims
from tests.modelling.making import costs, run_of, statuses

RUNNING = {"Claim Paid Gross", "Net of Recoveries", "Change in Outstanding", "Claim Incurred"}


@pytest.fixture(scope="module")
def motor():
    return from_frame(motor_claims(1500))


def test_by_default_only_what_was_known_on_arrival(motor):
    plan = plan_study(motor, "Claim Status")
    assert set(plan.left_out) >= RUNNING and "Estimated Loss" in plan.inputs and not plan.running
    assert RUNNING | {"Estimated Loss"} <= set(
        plan_study(motor, "Claim Status", later=["Estimated Loss"]).left_out
    )


@pytest.mark.parametrize("choice", [{"moment": "review"}, {"published": True}, {"keep": sorted(RUNNING)}])
def test_running_figures_are_in_when_asked_and_every_result_says_so(motor, choice):
    usual = train(motor, plan_study(motor, "Claim Status", models=["tree"], folds=2))
    run = train(motor, plan_study(motor, "Claim Status", models=["tree"], folds=2, **choice))
    assert set(run.plan.inputs) >= RUNNING
    said = [" ".join(verdict(run).notes), " ".join(method(run)), scores.set_ups(run, [usual, run]).title]
    for text in [*said, *(chart.caption for chart in compare.charts(run))]:
        assert any(name in text for name in RUNNING), text
    assert "on arrival" in set_ups.names([usual, run])[0] or "keep" in choice


def test_a_snapshot_from_before_the_outcome_is_fair():
    frame = costs().rename(columns={"Cost": "Final Cost"})
    paid = (frame["Final Cost"] * np.random.default_rng(0).beta(1, 3, len(frame))).round(2)
    early = frame.assign(**{"Paid": paid, "Valuation Date": pd.Timestamp("2024-06-30")})
    later = pd.to_timedelta(np.arange(len(frame)) + 1, "D")
    for days, fair in ((later, True), (-later / 4, False)):
        table = from_frame(early.assign(**{"Date Closed": (early["Valuation Date"] + days).dt.normalize()}))
        assert ("Paid" in plan_study(table, "Final Cost").inputs) == fair
    run = run_of(frame.assign(Paid=paid, Status="Open"), "Final Cost")
    assert run.plan.running == ("Paid",) and any("before the outcome" in note for note in verdict(run).notes)


def test_an_unnamed_amount_that_follows_the_status_is_running():
    frame = statuses().rename(columns={"Status": "Claim Status"})
    some = (frame["Claim Status"] == "Paid") & (np.arange(len(frame)) % 5 < 2)
    frame["X17"] = np.random.default_rng(0).lognormal(7, 1, len(frame)).round(2) * some
    assert "X17" in plan_study(from_frame(frame), "Claim Status").left_out


TRAITS = {
    "Sex": [1, 2],
    "Field 9": ["Female", "Male"],
    "Code 3": ["M", "F"],
    "Household": ["Single", "Married", "Divorced"],
    "Religion": ["A", "B"],
    "EthnicGroup": ["P", "Q"],
    "Nationality": ["FR", "DE"],
}
HARMLESS = {"Colour": ["White", "Black", "Red"], "Trip": ["Single", "Annual"], "Band": list("ABCDEFM")}


def test_protected_traits_stay_out_of_decisions_and_are_still_checked():
    random = np.random.default_rng(3)
    people = {name: random.choice(values, 600) for name, values in (TRAITS | HARMLESS).items()}
    run = run_of(statuses().assign(**people), "Status")
    assert set(book_of(run.table).having("protected")) == set(TRAITS) == set(run.plan.left_out)
    assert set(TRAITS) <= set(segments.worst_levels(run, "linear")["Column"])
    assert "Sex" in plan_study(run.table, "Status", keep=["Sex"]).kept
    assert set(TRAITS) <= set(plan_study(from_frame(costs().assign(**people)), "Cost").inputs)


def test_an_input_that_supplies_most_of_the_skill_is_named():
    random = np.random.default_rng(0)
    three = pd.DataFrame(random.normal(size=(2000, 3)), columns=["Width", "Height", "Depth"])

    def suspects(*weights):
        signal = three.to_numpy() @ weights + random.normal(size=2000)
        return verdict(run_of(three.assign(Status=np.where(signal > 0, "Paid", "Denied")), "Status")).suspects

    assert suspects(1, 1, 1) == () and suspects(0.3, 1.5, 0.3) == ("Height",)


def test_a_value_that_is_nearly_always_right_about_a_rare_class_is_named():
    frame = statuses(3000).drop(columns="Status")
    random = np.random.default_rng(1)
    fraud = random.random(3000) < 0.2 / (1 + np.exp(-2 * frame["Size"]))
    charged = np.where(fraud & (random.random(3000) < 0.12), "Yes", "No")
    found = verdict(run_of(frame.assign(Charged=charged, Fraud=np.where(fraud, "Y", "N")), "Fraud"))
    assert "Charged" in found.suspects and any("Where Charged is Yes" in note for note in found.notes)


def categories(rows, levels, seed=0):
    random = np.random.default_rng(seed)
    columns = {f"Trait {chr(65 + at)}": random.integers(count, size=rows) for at, count in enumerate(levels)}
    frame = pd.DataFrame(columns).map(lambda code: f"Kind {chr(65 + code)}")
    return frame.assign(Fraud=np.where(random.random(rows) < 0.05 + 0.1 * (columns["Trait A"] % 3), "Y", "N"))


def copies_in(frame):
    table = from_frame(frame)
    return sample_of(table, plan_study(table, "Fraud")).folds


@pytest.mark.parametrize("levels", [(20, 3), (8, 5, 4, 3), (8, 6, 5, 4, 3, 3)])
def test_rows_that_are_equal_by_chance_are_not_copies(levels):
    frame = categories(3000, levels)
    assert copies_in(frame).copies == 0
    assert copies_in(frame.assign(Twin=frame["Trait A"].str.replace("Kind", "Town"))).copies == 0


@pytest.mark.parametrize("levels", [(8, 5, 4, 3), (8, 6, 5, 4, 3, 3), (20,) * 6])
def test_an_oversampled_class_is_found_behind_any_numbering(levels):
    frame = categories(1000, levels)
    frame = pd.concat([frame, *[frame[frame["Fraud"] == "Y"]] * 6]).sample(frac=1, random_state=0)
    odd = np.random.default_rng(0).choice(900_000, len(frame), replace=False)
    folds = copies_in(frame.assign(Seq=odd, Ref=[f"R{n}" for n in range(len(frame))]))
    assert (pd.Series(folds.fold).groupby(frame.index.to_numpy()).nunique() == 1).all()


@pytest.mark.parametrize("stamps", [["Batch"], ["Random"], ["Batch", "Random"]])
def test_copies_are_found_behind_a_batch_or_a_random_number(stamps):
    frame, random = categories(800, (12,) * 6), np.random.default_rng(1)
    frame = pd.concat([frame, *[frame[frame["Fraud"] == "Y"]] * 3])
    added = {"Batch": random.choice(list("PQRSTU"), len(frame)), "Random": random.random(len(frame))}
    folds = copies_in(frame.assign(**{name: added[name] for name in stamps}))
    assert (pd.Series(folds.fold).groupby(frame.index.to_numpy()).nunique() == 1).all()


def test_names_tell_what_comes_later_from_what_is_no_part_of_the_claim():
    random = np.random.default_rng(0)
    later = ["Approved Amount", "Reimbursed", "OCR", "Latest Estimate", "Reserve at 12 months", "Labour"]
    early = ["Reserve at Notification", "Outstanding Loan", "Price Paid", "Prior Claims Paid", "Rebuild Cost"]
    amounts = {name: random.lognormal(7, 1, 600).round(2) for name in later + early}
    assert set(plan_study(from_frame(costs().assign(**amounts)), "Cost").left_out) == set(later)


def test_a_telling_word_or_number_is_named():
    random = np.random.default_rng(0)
    frame, fraud = statuses(2000).drop(columns="Status"), random.random(2000) < 0.15
    some, score = fraud & (random.random(2000) < 0.2), random.integers(100, size=2000) * 2
    notes = [f"hit a wall near exit {n % 700} {'staged' * bool(sure)}" for n, sure in enumerate(some)]
    frame = frame.assign(Notes=notes, Score=np.where(some, 55, score), Fraud=np.where(fraud, "Y", "N"))
    said = " ".join(verdict(run_of(frame, "Fraud")).notes)
    assert 'Notes has "staged"' in said and "Score is 55" in said
