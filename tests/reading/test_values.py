import datetime as dt
import random

import numpy as np
import pandas as pd
import pytest

from claimdash.cli.sources import remedy
from claimdash.export import sheets
from claimdash.reading import Upload, from_frame, read
from tests.reading.making import codes, column, finding, listed, text, values, workbook


@pytest.mark.parametrize(
    ("cell", "number"),
    {
        "$67,349 ": 67_349,
        "(1,200.00)": -1200,
        "$(1,200.00)": -1200,
        "(£5)": -5,
        "1 234,50 €": 1234.5,
        "1\u202f234,50": 1234.5,
        "ETB 500": 500,
        "500 Birr": 500,
        "R$ 1.234,50": 1234.5,
        "R 500": 500,
        "Rs. 1,23,456.50": 123_456.5,
        "CHF 1'234.50": 1234.5,
        "12%": 0.12,
        "12,5 %": 0.125,
        "-$5.25": -5.25,
        "−5": -5,
        "5.25-": -5.25,
        "5.25 CR": -5.25,
        "1.5E+3": 1500,
        "1.250.000": 1_250_000,
        " $ -   ": 0,
        "１２．５": 12.5,
    }.items(),
)
def test_numbers(cell, number):
    assert values(column("Paid", cell, "7"), "Paid") == [number, 7]


def test_odd_cells_are_missing_and_listed_by_row():
    table = column("Paid", 100, 250, "TBC", "#N/A", "inf", "None", "NA", "-", "")
    assert values(table, "Paid") == [100, 250, *[None] * 7]
    assert listed(table, "odd_cells") == [4, 5, 6]


def test_an_open_decimal_mark_follows_the_file_or_is_asked_about():
    assert values(text("Paid;Fee\n1.234;2,5\n2.500;3\n"), "Paid") == [1234, 2500]
    assert values(text("Paid;Fee\n1.234;2.5\n2.500;3\n"), "Paid") == [1.234, 2.5]
    asking = text("Paid;Fee\n1.234;2\n")
    assert "--decimal point" in remedy(finding(asking, "decimal_guessed"), asking)
    told = text("Paid;Fee\n1.234;2\n", decimal=".")
    assert (values(told, "Paid"), codes(told)) == ([1.234], set())
    assert not codes(text("Paid,Fee\n1.234,2\n"))


def test_a_workbook_s_own_numbers_stand_beside_typed_ones():
    assert values(read(workbook({"S": [["Paid"], [1.234], ["1.234,50"]]})), "Paid") == [1.234, 1234.5]


def test_mixed_currencies():
    assert values(column("Paid", "$5", "€6"), "Currency") == ["$", "EUR"]
    assert "mixed_currencies" in codes(text("Paid,Reserve\n$5,€1\n€6,$2\n"))
    assert not codes(column("Paid", "$5", "USD 6", "7"))


def test_identifiers_stay_distinct_and_unchanged_in_every_export():
    numbers = ["00123", "0123", "123456789012345678", "123456789012345679"]
    table = column("Policy", *numbers)
    assert table.kinds["Policy"] == "identifier"
    for data in (sheets.to_csv(table.frame), sheets.to_xlsx({"Claims": table.frame})):
        assert values(read(Upload("out", data)), "Policy") == numbers


def test_identifiers_that_a_spreadsheet_rounded():
    assert listed(column("Claim No", "1.23457E+17", "1.23458E+17", "5"), "rounded_identifiers") == [2, 3]


def test_words_are_values_and_marks_are_missing_among_categories():
    cells = ["None", "Minor", "NA", "EU", "?", "-"]
    assert values(column("Injury", *cells), "Injury") == [*cells[:4], None, None]
    assert values(column("Injury", *cells, real_values=("?",)), "Injury") == [*cells[:5], None]
    assert values(column("Injury", "None", "None", "None"), "Injury") == ["None"] * 3


def test_curly_quotes_and_dashes_are_the_same_spelling():
    table = column(
        "Cause", "Driver's fault - rear", "Driver\u2019s fault \u2013 rear", "Driver's fault - rear"
    )
    assert set(values(table, "Cause")) == {"Driver's fault - rear"}


def test_spellings_merge_under_the_commonest():
    table = column("Status", "closed ", "Closed", "CLOSED", "Closed", "Open")
    assert values(table, "Status") == ["Closed"] * 4 + ["Open"]
    assert listed(table, "merged_spellings") == [2, 4]


@pytest.mark.parametrize(
    "cell",
    [
        "2022-05-24",
        "2022/5/24",
        "24/05/2022",
        "5/24/22",
        "24.05.2022",
        "24-May-2022",
        "24-MAY-22",
        "24MAY2022:00:00:00",
        "May 24, 2022",
        "Tuesday, 24th May 2022",
        "24. Mai 2022",
        "24 de mayo de 2022",
        "2022年5月24日",
        "20220524",
        "44705",
        "2022-05-24T23:30:00+03:00",
        "5/24/2022 11:30 PM",
    ],
)
def test_dates(cell):
    table = column("Loss Date", cell)
    assert (values(table, "Loss Date"), codes(table)) == (["2022-05-24"], set())


def test_times_of_day():
    table = column("When", "24/05/2022 12:15 am", "24/05/2022 12:15:30 PM", "2022-05-24 13:00:01.5")
    assert [f"{each:%H:%M:%S}" for each in table.frame["When"]] == ["00:15:00", "12:15:30", "13:00:01"]


def test_one_order_for_the_column_and_the_file():
    table = text("Loss,Reported\n12/31/2014,03/04/2025\n10/03/2011,05/06/2025\n")
    assert values(table, "Loss") == ["2014-12-31", "2011-10-03"]
    assert values(table, "Reported") == ["2025-03-04", "2025-05-06"]
    assert not codes(table)


def test_an_open_date_order_is_asked_about():
    table = column("Loss", "03/04/2025")
    assert "3 Apr 2025" in finding(table, "date_order_guessed").message
    told = column("Loss", "03/04/2025", date_order="mdy")
    assert (values(told, "Loss"), codes(told)) == (["2025-03-04"], set())


def test_dates_that_excel_converted_in_the_wrong_order():
    typed = [["13/01/2020"], ["25/02/2020"], ["31/03/2020"]]
    stored = [[dt.date(2020, month, 1)] for month in (5, 6, 7)]
    assert listed(read(workbook({"S": [["Loss"], *typed, *stored]})), "dates_swapped") == [5, 6, 7]
    assert not codes(read(workbook({"S": [["Loss"], *typed, *stored, [dt.date(2020, 1, 20)]]})))


def test_a_date_column_that_is_mostly_a_word():
    assert listed(column("Close Date", "Open", "Open", "2020-01-31"), "odd_cells") == [2, 3]


def test_centuries_and_impossible_dates():
    soon = dt.date.today().year + 2
    table = column(
        "Birth date", "16-Mar-39", f"01-Jan-{soon % 100}", "02-Feb-80", "0/0/0000", "31/02/2020", "None"
    )
    assert values(table, "Birth date") == [
        "1939-03-16",
        f"{soon - 100}-01-01",
        "1980-02-02",
        None,
        None,
        None,
    ]
    assert listed(table, "odd_cells") == [5, 6]
    assert values(column("Expiry", f"01-Jan-{soon % 100}"), "Expiry") == [f"{soon}-01-01"]


def kinds_case(rows=3000):
    chance = np.random.default_rng(0)
    some = lambda values: chance.choice(values, rows)  # noqa: E731
    things = ["Clothing", "Cameras", "Locks", "Shoes", "Tools", "Medicine", "Books"]
    return {
        "identifier": {
            "Unnamed: 0": np.arange(rows),
            "Claim": 2015060222904 + chance.permutation(10 * rows)[:rows],
            "PolicyNumber": chance.permutation(rows) + 1,
            "Household_ID": some(rows // 3),
            "policyno": some(rows // 40) + 1000,
            "Policy": [f"P-{n}" for n in some(rows // 4)],
            "Loss Number": np.arange(rows) * 7,
            "E-mail": [f"person{n}@example.org" for n in range(rows)],
        },
        "number": {
            "Paid": chance.permutation(rows) + 1000,
            "Sum Insured": 10_000_000 + chance.permutation(rows),
            "Mileage": chance.integers(0, 200_000, rows),
            "Odometer": np.sort(chance.integers(0, 2_000_000, rows)),
            "RepNumber": some(16) + 1,
            "Number of claims": some(60),
            "Claim Num": some(4),
            "Year": some(20) + 2000,
            "Days to close": some(40_000),
            "Reported Amount": some(9_000) + 40_000,
            "Age": some([*range(18, 90), "unknown", "ask"]),
        },
        "category": {
            "Model": [f"M.{n}" for n in some(1200)],
            "Agent ID": some(60) + 100,
            "Postcode": some(900) + 10_000,
            "Zip": [f"{n:05}" for n in some(900)],
            "Region": some(["R11", "R82"]),
            "Past claims": some(["0", "1", "2", "3", "4+"]),
            "Age band": some(["1-5", "6-10", "11-12"]),
            "UW Year": some(["2009/10", "2010/11", "2011/12"]),
            "Month": some(["Jan", "May"]),
            "Garage": [f"The Old Town Garage {n}" for n in some(200)],
            "Time": [f"{n // 60}:{n % 60:02}" for n in some(1440)],
        },
        "text": {
            "Items": ["; ".join(chance.choice(things, n + 1, replace=False)) for n in some(3)],
            "Description": [f"Lost {a} and {b}" for a, b in zip(some(things), some(things), strict=True)],
            "What happened": [" ".join(chance.choice(things, 6)) for _ in range(rows)],
        },
        "date": {"Period": some(["2020-01", "2020-02"]), "Start": some([20200131, 20200201, 20211231])},
    }


def test_kinds():
    case = kinds_case()
    frame = pd.DataFrame({name: cells for columns in case.values() for name, cells in columns.items()})
    assert from_frame(frame).kinds == {name: kind for kind, columns in case.items() for name in columns}


def test_the_user_s_kind_wins():
    table = column("Code", 1, 2, 3, kinds={"code": "category"})
    assert values(table, "Code") == ["1", "2", "3"]
    assert values(column("Policy", "007", "008", kinds={"Policy": "number"}), "Policy") == [7, 8]


def money(amount, chance_of):
    comma, sign, grouped, brackets = chance_of
    digits = f"{abs(amount):,.2f}" if grouped else f"{abs(amount):.2f}"
    digits = sign.format(digits.translate(str.maketrans(",.", comma)))
    return digits if amount >= 0 else f"({digits})" if brackets else f"-{digits}"


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_in_random_spellings_read_back(seed):
    chance = random.Random(seed)
    rows = chance.randint(8, 40)
    truth = {
        "Claim No": [f"{n:06}" for n in chance.sample(range(99_999), rows)],
        "Loss Date": [dt.date(2001, 1, 28) + dt.timedelta(n and chance.randrange(7000)) for n in range(rows)],
        "Paid": [round(chance.lognormvariate(6, 2) * chance.choice([1, 1, -1]), 2) for _ in range(rows)],
        "Town": [chance.choice(["Zürich", "NA", "Bern, Old Town", 'The "Dock"', "a;b"]) for _ in range(rows)],
    }
    style = [
        chance.choice(each) for each in ([",.", ".,", " ,"], ["{}", "£{}", "{} €", "ETB {}"], [0, 1], [0, 1])
    ]
    days = chance.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d"])
    blank, pad = chance.randrange(1, rows), chance.choice(["{}", "{} ", "\u00a0{}"])
    truth["Paid"][blank] = None
    spelled = truth | {
        "Loss Date": [day.strftime(days) for day in truth["Loss Date"]],
        "Paid": [chance.choice(["", "-", "N/A"]) if n is None else money(n, style) for n in truth["Paid"]],
    }
    names = chance.sample(list(truth), 4)
    grid = [names, *([pad.format(spelled[name][row]) for name in names] for row in range(rows))]
    if chance.random() < 0.5:
        total = {"Claim No": "Total", "Paid": money(sum(filter(None, truth["Paid"])), style)}
        grid = [["Claims listing", "", "", ""], [""] * 4, *grid, [total.get(name, "") for name in names]]
    if chance.random() < 0.25:
        file = workbook({"Claims": grid})
    else:
        marks = {"sep": chance.choice(",;\t|"), "lineterminator": chance.choice(["\n", "\r\n"])}
        content = pd.DataFrame(grid).to_csv(header=False, index=False, **marks)
        file = Upload("claims.csv", content.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    table = read(file)
    truth["Loss Date"] = [day.isoformat() for day in truth["Loss Date"]]
    assert {name: values(table, name) for name in table.columns()} == truth
    assert codes(table) <= {"total_rows"}
