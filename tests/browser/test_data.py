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
    assert "Which is right?" not in visitor.click("Add them up").text

    drop(visitor, 0, "scan.pdf", "%PDF-1.7")
    assert "scan.pdf is a PDF" in visitor.text
    assert "Pasted cells, 3 rows" in visitor.text

    tab(visitor, "One row a claim").click("Add up the payments")
    assert "Made 3 rows into 2" in visitor.text
    drop(tab(visitor, "Add files"), 1, "may.csv", "branch,claim no,paid\nnorth,C3,7\n")
    drop(visitor, 2, "covers.csv", "Claim No,Cover\nC1,Full\nC3,Basic\n").click("Join")
    visitor.filter("Branch is North")
    assert "2 claims where Branch is North" in visitor.text
    tab(visitor, "Columns").choose("Change a column", "Cover").choose("Read it as", "Text").click("Change")

    tab(visitor.open(), "Save and repeat")
    cleaned = visitor.download(page.get_by_role("button", name="As CSV", exact=True)).decode()
    assert list(csv.reader(io.StringIO(cleaned)))[1:] == [
        ["C1", "2025-05-04", "30.5", "North", "Pasted cells", "Full"],
        ["C3", "", "7", "North", "may.csv", "Basic"],
    ]
    assert "Key in covers.csv" not in tab(visitor, "Add files").click("Remove the join").text


def test_a_sample_opens_with_one_click_and_can_be_read_another_way(visitor):
    assert "2,000 claims" in visitor.click("Motor claims").text
    tab(visitor, "How it is read").page.get_by_role("spinbutton").fill("0")
    assert "2,001 claims" in visitor.click("Read again").text


def test_a_meaning_a_way_to_combine_and_a_status_are_each_corrected_in_one_step(visitor):
    lines = [
        f"K{n},2024-0{month}-13,{'Held' if n == 1 else 'Closed'},{month * 10},7"
        for n in (1, 2)
        for month in (2, 1)
    ]
    drop(visitor, 0, "claims.csv", "\n".join(["Claim No,Payment Date,Status,Payment,Other", *lines]))
    assert "2 claims as at 13 Feb 2024, 0 open. Paid 60." in visitor.text
    assert "nothing wrong" not in visitor.text
    assert "1 open" in visitor.pick("Held").text
    assert "Paid 40." in visitor.choose("How Payment combines", "The latest").text
    visitor.choose("other column", "Other").choose("What Other means", "Outstanding reserve")
    assert "outstanding 14" in visitor.text
    assert "0 open. Paid 60." in visitor.click("Drop my corrections").text


def test_search_a_typed_filter_and_a_row_put_out_reach_the_whole_file(visitor):
    page = tab(visitor.click("Motor claims"), "Rows").page
    page.get_by_placeholder("Search all 2,000 claims").fill("CL-101999")
    page.keyboard.press("Enter")
    assert "Download 1 claim" in visitor.settle().text
    page.get_by_role("spinbutton", name="Put a row in or out").fill("2")
    assert "1,999 claims" in visitor.click("Leave it out").text
    visitor.click("From menus").choose("Column", "Driver Age").pick("from")
    page.get_by_role("textbox", name="Value").fill("60")
    assert "where Driver Age from 60" in visitor.click("Apply filter").text
