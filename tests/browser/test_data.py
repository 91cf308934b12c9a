import csv
import io

PAYMENTS = (
    "Claim No;Paid On;Paid;Branch\nC1;03/04/2025;10,5;North\nC1;05/04/2025;20;North\nC2;06/04/2025;5;South\n"
)


def tab(visitor, name):
    visitor.page.get_by_role("tab", name=name).click()
    return visitor.settle()


def drop(visitor, place, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    with visitor.page.expect_response(lambda response: "upload_file" in response.url):
        visitor.page.locator("input[type=file]").nth(place).set_input_files(file)
    return visitor.settle()


def test_from_pasted_payments_to_a_cleaned_table(visitor):
    page = visitor.page
    page.get_by_text("Or paste cells").click()
    page.get_by_role("textbox").fill(PAYMENTS)
    visitor.click("Read the pasted cells")
    assert "semicolon-separated, header in row 1, decimal comma" in visitor.text
    visitor.click("Month first")
    assert "dates month first" in visitor.text
    assert "Which is right?" not in visitor.text

    drop(visitor, 0, "scan.pdf", "%PDF-1.7")
    assert "scan.pdf is a PDF" in visitor.text
    assert "Pasted cells, 3 rows" in visitor.text

    tab(visitor, "What is one row?").click("Add up the payments")
    assert "35.50 before, 35.50 after" in visitor.text
    drop(tab(visitor, "Add files"), 1, "may.csv", "branch,claim no,paid\nnorth,C3,7\n")
    drop(visitor, 2, "covers.csv", "Claim No,Cover\nC1,Full\nC3,Basic\n").click("Join")
    tab(visitor, "Filter").choose("Keep the rows where", "Branch").choose("is one of", "North")
    page.keyboard.press("Escape")
    visitor.settle().click("Apply filter")
    assert "2 rows where Branch is North" in visitor.text
    tab(visitor, "Columns").choose("Change a column", "Cover").choose("Read it as", "Text").click("Change")

    tab(visitor.open(), "Save and repeat")
    cleaned = visitor.download(page.get_by_role("button", name="As CSV", exact=True)).decode()
    assert list(csv.reader(io.StringIO(cleaned)))[1:] == [
        ["C1", "2025-05-04", "30.5", "North", "Pasted cells", "Full"],
        ["C3", "", "7.0", "North", "may.csv", "Basic"],
    ]


def test_a_sample_opens_with_one_click_and_can_be_read_another_way(visitor):
    assert "2,000 rows" in visitor.click("Motor claims").text
    tab(visitor, "How it is read").page.get_by_role("spinbutton").fill("0")
    assert "2,001 rows" in visitor.click("Read again").text
