import numpy as np
import pandas as pd

HOSTILE = "![x](http://127.0.0.1:9/x)"
SECTIONS = {
    "Each column": "distribution:",
    "Summary": "summary:numbers",
    "Missing": "missing",
    "Over time": "undecided:",
    "Totals": "totals-chart",
    "Largest": "largest:",
    "Related": "together",
    "Outcome": "gain:",
}


def switch(visitor, label):
    visitor.page.get_by_role("radio", name=label, exact=True).click()
    visitor.settle()


def test_findings_list_their_rows_and_every_section_draws(visitor, tmp_path):
    rng = np.random.default_rng(0)
    amounts = rng.lognormal(6, 1, 400).round(2)
    amounts[3] = -77.25
    claims = {
        "Reported": pd.date_range("2020-01-01", periods=400),
        f"Cost {HOSTILE}": amounts,
        "Status": np.where(
            np.arange(400) > 330, "", np.where(amounts * rng.random(400) > 200, "<b>a</b>", "b")
        ),
    }
    pd.DataFrame(claims).to_csv(tmp_path / "claims.csv", index=False)
    visitor.upload(tmp_path / "claims.csv")
    assert "is negative in 1 row, by 77.25" in visitor.text
    visitor.page.get_by_text("List 1 row", exact=True).click()
    assert "Download 1 claim" in visitor.settle().text

    visitor.go("explore")
    for section, key in SECTIONS.items():
        switch(visitor, section)
        assert visitor.card(key).is_visible(), section
    assert f"Cost {HOSTILE} tells most about Status" in visitor.text
    assert not visitor.card("together").count()

    switch(visitor, "Each column")
    switch(visitor, "Density by outcome")
    assert '"<b>a</b>"' in visitor.open("explore").card("density:").inner_text()
    assert not [url for url in visitor.requests if url.startswith("http://127.0.0.1:9/")]
