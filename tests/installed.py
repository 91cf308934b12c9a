"""Tries an installed `claimdash` away from the checkout: python -m tests.installed PATH/TO/claimdash"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.browser import driving

PAGES = ("overview", "explore", "train", "compare", "explain", "predict", "report")


def main(program, folder):
    [sample] = Path(program).parents[1].rglob("claimdash/dashboard/data/synthetic-fraud-claims.csv")

    def run(*arguments):
        return subprocess.run([program, *arguments], cwd=folder, check=True, stdout=subprocess.PIPE).stdout

    assert json.loads(run("profile", sample, "--json"))["rows"] > 1000
    assert json.loads(run("patterns", sample, "--json"))
    study = ("--target", "Fraud Found", "--models", "linear", "--folds", "3")
    run("compare", sample, *study, "--report", "report.docx", "--save", "project.claimdash")
    run("predict", "project.claimdash", sample, "--out", "predicted.xlsx")
    assert all(Path(folder, name).stat().st_size > 10_000 for name in ("report.docx", "predicted.xlsx"))

    command = [program, "--no-browser", "--port=0"]
    with driving.Server(command=command, cwd=folder) as server, driving.chromium() as browser:
        visitor = driving.Visitor(browser, server, dark=True).open()
        background = visitor.page.get_by_test_id("stApp").evaluate(
            "app => getComputedStyle(app).backgroundColor"
        )
        assert background == "rgb(18, 23, 31)", "The theme is missing"
        visitor.click("Motor claims")
        for page in PAGES:
            visitor.go(page)
        assert visitor.page.locator(".card-plot svg").count()
        assert "Traceback" not in server.log, server.log
    print("The installed package works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(str(Path(sys.argv[1]).absolute()), folder)
