"""The dashboard keeps a true state, whatever is done to it during and after training."""

import pytest

from claimdash.synthetic import motor_claims
from tests.modelling.making import statuses


@pytest.fixture(scope="module")
def slow_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("slow") / "slow.csv"
    motor_claims(40_000).to_csv(path, index=False)
    return path


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def test_settings_and_results_survive_and_a_changed_cell_ends_them(visitor, tmp_path):
    frame = statuses()
    visitor.upload(saved(frame, tmp_path / "claims.csv")).go("train").only_models("Decision tree").type(
        "Folds", 7
    )
    visitor.go("explore").go("train").open("train")
    assert ": 7 folds" in visitor.text
    visitor.train_button.dblclick()
    results = visitor.until_page("compare").text
    assert "7 folds" in results and "Set-up" not in results
    visitor.go("data").page.go_back()
    assert visitor.until_page("compare").text == visitor.open("compare").text == results

    visitor.go("train").choose("Leave out an input", "Size")
    assert "Size · You left it out." in visitor.text
    assert "2. Status, 3 inputs" in visitor.train().pick("Set-ups").card("set-ups").text_content()
    assert "3 in," in visitor.go("train").text and "4 in," in visitor.click("Bring back").text

    frame.loc[0, "Size"] += 1
    visitor.go("data").upload(saved(frame, tmp_path / "claims.csv"))
    assert "No model has been trained" in visitor.go("compare").text


def test_training_outlives_a_refresh_and_is_cancelled_from_a_second_tab(visitor, slow_file):
    visitor.upload(slow_file).go("train").type("Folds", 20).train_button.click()
    visitor.card("training").get_by_text("Gradient boosting").wait_for()
    visitor.go("explore").page.reload()
    visitor.page.get_by_text("Training:").wait_for()
    first_tab, visitor.page = visitor.page, visitor.context.new_page()
    visitor.open("train").card("training").get_by_text("Random forest").wait_for()
    visitor.click("Cancel").page.get_by_text("Training was cancelled").wait_for()
    first_tab.get_by_text("Training:").wait_for(state="hidden")
    results = visitor.go("compare").text
    assert "SVM has no result. Cancelled" in results and "Logistic regression\t" in results


def test_improving_shows_before_and_after_and_both_moments_stand_side_by_side(visitor, tmp_path):
    visitor.upload(saved(motor_claims(1_500), tmp_path / "claims.csv"))
    visitor.go("train").only_models("Logistic regression").type("Folds", 3).click("Try both moments")
    assert "on arrival" in visitor.until_page("compare").card("set-ups").text_content()
    assert visitor.pick("Improve").card("learning").is_visible()
    visitor.click("Improve these models").page.get_by_text("tuned").first.wait_for()
    assert "3. Claim Status" in visitor.settle().card("set-ups").text_content()


def test_five_browsers_train_at_once_and_each_sees_its_own(visit, tmp_path):
    visitors = {f"branch-{letter}.csv": visit().open() for letter in "abcde"}
    for seed, (name, visitor) in enumerate(visitors.items()):
        visitor.upload(saved(statuses(900 + seed, seed), tmp_path / name)).go("train")
    for visitor in visitors.values():
        visitor.train_button.click()
    for seed, (name, visitor) in enumerate(visitors.items()):
        text = visitor.until_page("compare").text
        assert f"{name}, {900 + seed} rows. Predicting Status" in text
        assert [other for other in visitors if other in text] == [name]
