import io

import pandas as pd

from claimdash.synthetic import history
from tests.overview.books import csv


def test_one_button_leads_from_the_overview_to_the_open_claims_worklist(visitor, tmp_path):
    claims = history.extract(history.transactions(3, 1_200, "2019-01-01", "2024-12-31"), "2024-12-31")
    (tmp_path / "claims.csv").write_bytes(csv(claims, as_at="2024-12-31").data)
    still_open = claims["Claim Number"][claims["Status"] == "Open"]
    page = visitor.upload(tmp_path / "claims.csv").go("overview").click("Forecast the open claims").page
    page.get_by_text(f"{len(still_open)} open claims are booked at").first.wait_for()
    listed = visitor.settle().download(page.get_by_role("button", name="Download the worklist"))
    assert sorted(pd.read_excel(io.BytesIO(listed))["Claim Number"]) == sorted(still_open)
    assert "past dates" in visitor.go("compare").text
