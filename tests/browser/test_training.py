"""The dashboard keeps a true state, whatever is done to it during and after training."""

from playwright.sync_api import expect

from claimdash.synthetic import motor_claims
from tests.modelling.making import costs, statuses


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
    assert "2. Status, without Size" in visitor.train().pick("Set-ups").card("set-ups").text_content()
    assert "3 in," in visitor.go("train").text and "4 in," in visitor.click("Bring back").text

    frame.loc[0, "Size"] += 1
    visitor.go("data").upload(saved(frame, tmp_path / "claims.csv"))
    assert "No model has been trained" in visitor.go("compare").text


def test_training_outlives_a_refresh_and_is_cancelled_from_a_second_tab(held, tmp_path):
    visitor, holds = held
    (holds / "folds svm").touch()
    visitor.upload(saved(motor_claims(1_500), tmp_path / "claims.csv")).go("train").train_button.click()
    visitor.page.get_by_text("Provisional").wait_for()
    visitor.card("leaderboard").get_by_text("Gradient boosting").first.wait_for()
    assert "Still to come" in visitor.text and "Add to report" not in visitor.text
    visitor.go("explore").page.reload()
    visitor.page.get_by_text("Training:").wait_for()
    first_tab, visitor.page = visitor.page, visitor.context.new_page()
    visitor.open("train").card("training").get_by_text("Random forest").wait_for()
    visitor.click("Cancel").page.get_by_text("Training was cancelled").wait_for()
    first_tab.get_by_text("Training:").wait_for(state="hidden")
    results = visitor.go("compare").text
    assert "SVM has no result. Cancelled" in results and "Logistic regression\t" in results


def test_a_chart_that_was_provisional_can_go_in_the_report_once_training_ends(held, tmp_path):
    visitor, holds = held
    (hold := holds / "time baseline").touch()
    visitor.upload(saved(motor_claims(1_500), tmp_path / "claims.csv")).go("train").train_button.click()
    visitor.page.get_by_text("Still to come: the last checks").wait_for()
    assert "Add to report" not in visitor.settle().text
    hold.unlink()
    assert visitor.until_page("compare").text == visitor.open("compare").text
    assert "Add to report" in visitor.card("leaderboard").inner_text()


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
        assert f"{name}, {900 + seed} claims. Predicting Status" in text
        assert [other for other in visitors if other in text] == [name]


def test_the_verdict_offers_to_leave_out_what_it_rests_on(visitor, tmp_path):
    visitor.upload(saved(statuses(), tmp_path / "claims.csv")).go("train").only_models("Logistic regression")
    assert "Size alone supplies" in visitor.train().text
    visitor.click("Leave out Size and train again").card("set-ups").wait_for()
    assert "without Size" in visitor.settle().card("set-ups").text_content()
    assert "Size · You left it out." in visitor.go("train").text


def test_a_cell_that_is_clicked_again_lists_its_claims_again(visitor, tmp_path):
    visitor.upload(saved(statuses(), tmp_path / "claims.csv")).go("train").only_models(
        "Decision tree"
    ).train()
    cell = visitor.pick("Confusion matrices").card("confusion").locator(".heatmap-label").first
    chooser = visitor.page.get_by_role("combobox", name="List the claims in a cell")
    for _ in range(2):
        cell.click(force=True)
        expect(chooser).to_have_value("Decision tree: Denied called Denied")
        visitor.settle().choose("List the claims in a cell", "Decision tree: Paid called Paid")


def test_as_published_sets_other_choices_aside(visitor, tmp_path):
    visitor.upload(saved(statuses(200), tmp_path / "claims.csv")).go("train").pick("Any column")
    visitor.page.get_by_text("More settings").click()
    visitor.type("Keep the top inputs", 1).page.get_by_text("As published").click()
    results = visitor.settle().train().text
    assert "As published" in results and "top 1" not in results


def test_a_file_with_no_input_shows_a_way_on(visitor, tmp_path):
    frame = costs()[["Cost"]].assign(**{"Claim No": [f"K{n}" for n in range(600)]})
    assert "Join a file" in visitor.upload(saved(frame, tmp_path / "claims.csv")).go("train").text
    assert "1 in," in visitor.click("Bring back").text
