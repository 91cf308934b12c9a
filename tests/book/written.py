"""A known book of synthetic claims, written as report writers and people do, in a random mixture of habits.

python -m tests.book.written 2000 [FIRST_SEED] reads that many back, and prints how they fared.
"""

import csv
import datetime as dt
import io
import random
import sys
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

import xlsxwriter
import xlwt
from joblib import Parallel, delayed

from claimdash import checks
from claimdash.book import statement
from claimdash.errors import ClaimdashError
from claimdash.reading import Upload, read

AS_AT = dt.date(2025, 12, 31)
FIELDS = [
    "number",
    "loss",
    "branch",
    "cause",
    "status",
    "paid",
    "reserve",
    "incurred",
    "date",
    "payment",
    "as_at",
]
NAMES = {
    "uk": (
        "Claim No|Loss Date|Branch|Cause|Status|Paid To Date|Outstanding|Incurred|Payment Date|"
        "Payment Amount|As At"
    ),
    "us": (
        "Claim #|Date of Loss|Location|Cause|Claim Status|Total Paid|Reserve|Total Incurred|Check "
        "Date|Amount|Valuation Date"
    ),
    "short": "CLM|DOL|BR|PERIL|STS|PTD|O/S|INC|TXN DT|PMT|EVAL DT",
    "run together": (
        "CLAIMNO|LOSSDATE|BRANCH|CAUSE|STATUS|TOTALPAID|OSRESERVE|TOTALINCURRED|PAYDATE|PAYAMT|ASATDATE"
    ),
    "de": (
        "Schadennummer|Schadendatum|Filiale|Ursache|Status|Gezahlt kumuliert|Rückstellung|Aufwand|"
        "Buchungsdatum|Zahlung|Stichtag"
    ),
    "fr": (
        "N° sinistre|Date de survenance|Agence|Cause|Statut|Total réglé|Provision|Charge totale|Date "
        "de paiement|Montant|Date d'arrêté"
    ),
    "pt": (
        "NUM_SINISTRO|DT_OCORRENCIA|FILIAL|CAUSA|SITUACAO|VLRPAGOACUM|VLRRESERVA|VLRINCORRIDO|"
        "DT_PAGAMENTO|VLRPAGAMENTO|DATA_BASE"
    ),
    "es": (
        "Nº Siniestro|Fecha Ocurrencia|Oficina|Causa|Estado|VLRPAGADO|Reserva|Incurrido|Fecha Pago|"
        "Importe|Fecha Corte"
    ),
}
STATUSES = {
    "de": ("Offen", "Geschlossen"),
    "fr": ("Ouvert", "Clôturé"),
    "pt": ("Aberto", "Encerrado"),
    "es": ("Abierto", "Cerrado"),
    "short": ("O", "C"),
}
TOTAL_WORDS = {"de": ["Summe", "Gesamt"], "fr": ["Total", "Sous-total"], "pt": ["Total", "Soma"]}
# Words that no list has, so that only shape and arithmetic can tell.
OTHER_LABELS = ["All claims", "Yhteensä", "Portfolio"]


@dataclass
class Claim:
    number: object
    loss: dt.date
    branch: str
    cause: str
    payments: list  # Of dates and cents.
    cost: int
    closed: dt.date | None

    def at(self, day):
        paid = sum(cents for when, cents in self.payments if when <= day)
        still_open = self.closed is None or day < self.closed
        reserve = self.cost - paid if still_open else 0
        own = {"number": self.number, "loss": self.loss, "branch": self.branch, "cause": self.cause}
        money = {"paid": Cents(paid), "reserve": Cents(reserve), "incurred": Cents(paid + reserve)}
        return own | money | {"status": still_open, "as_at": day}


class Cents(int):
    pass


@dataclass
class Written:
    files: list
    truth: dict
    habits: set = field(default_factory=set)


def claims_for(chance, count, round_amounts):
    def cents(size):
        amount = chance.lognormvariate(size, 1.1)
        return chance.randint(1, 5) * 10_000 if round_amounts else max(1, round(100 * amount))

    spell = chance.choice(
        ["CL-{:05}".format, "{:07}".format, "2024/{}".format, lambda n: n, lambda n: 80_000 + 3 * n]
    )
    causes = ["Fire", "Theft", "Water", "Storm", *["Total loss"] * (chance.random() < 0.3)]
    claims, nil_run = [], 0
    for number in range(1, count + 1):
        loss = AS_AT - dt.timedelta(chance.randint(40, 700))
        days = sorted(chance.sample(range(1, (AS_AT - loss).days), chance.randint(1, 4)))
        nil_run = chance.randint(2, 4) if chance.random() < 0.03 else max(0, nil_run - 1)
        payments = [(loss + dt.timedelta(day), 0 if nil_run else cents(6.5)) for day in days]
        closed = payments[-1][0] if chance.random() < 0.7 else None
        cost = sum(each for _, each in payments) + cents(7)
        branch = chance.choice(["North", "South", "East", "West"])
        claims.append(Claim(spell(number), loss, branch, chance.choice(causes), payments, cost, closed))
    return claims


class Writer:
    """One report writer's habits."""

    def __init__(self, chance, clean):
        self.chance, self.clean, self.habits = chance, clean, set()
        self.language = chance.choice(list(NAMES))
        self.names = dict(zip(FIELDS, NAMES[self.language].split("|"), strict=True))
        self.format = chance.choice(["csv"] * 6 + ["xlsx"] * 3 + ["xls"])
        self.european = self.language in ("de", "fr", "pt", "es")
        self.separator = chance.choice(";;\t|" if self.european else ",,,\t|;")
        self.as_text = self.format == "csv" or self.has("text amounts", 0.3)
        self.grouped, self.currency = self.has("thousands", 0.5), self.has("currency", 0.3)
        self.trimmed = self.has("no trailing zeros", 0.3)
        styles = ["%d.%m.%Y", "%d/%m/%Y"] if self.european else ["%m/%d/%Y", "%d/%m/%y", "%d-%b-%y", "%Y%m%d"]
        self.days = "%Y-%m-%d" if clean else chance.choice([*styles, "%Y-%m-%d"])
        self.statuses = STATUSES.get(self.language) or chance.choice(
            [("Open", "Closed"), ("Re-Open", "Settled")]
        )

    def has(self, habit, share):
        if found := (not self.clean and self.chance.random() < share):
            self.habits.add(habit)
        return found

    def cell(self, value):
        if isinstance(value, bool):
            return self.statuses[not value]
        if isinstance(value, dt.date):
            return value.strftime(self.days) if self.format == "csv" else value
        if not isinstance(value, Cents):
            return value
        if not self.as_text:
            return value / 100
        text = f"{value / 100:,.2f}" if self.grouped else f"{value / 100:.2f}"
        text = text.removesuffix(".00") if self.trimmed else text
        if self.european:
            text = text.translate(str.maketrans(",.", " ," if self.language == "fr" else ".,"))
        return (f"{text} €" if self.european else f"${text}") if self.currency else text

    def total(self, fields, rows, label, count=False):
        """A line that adds up some or all of the amounts."""
        line = [
            Cents(sum(row[name] for row in rows)) if name in self.summed else self.filler for name in fields
        ]
        free = [at for at, name in enumerate(fields) if name not in MONEY]
        if count and "number" in fields and len(free) > 1:
            line[free.pop(free.index(fields.index("number")))] = len(rows)
        if label and free:
            line[free[0 if self.label_first else -1]] = label
        return line

    def choose_layout(self, fields):
        chance, has = self.chance, self.has
        money = [name for name in fields if name in MONEY]
        self.summed = money if chance.random() < 0.7 else chance.sample(money, 1)
        self.filler, self.label_first = "-" if has("dashes", 0.1) else None, chance.random() < 0.7
        self.word = chance.choice(TOTAL_WORDS.get(self.language, ["Total", "TOTAL:", "Totals", "Sum"]))
        self.title, self.parameters = has("title", 0.5), has("parameters", 0.25)
        self.page = chance.randint(7, 30) if has("pages", 0.2) else None
        self.subtotals = (
            chance.choice(["labelled", "unlabelled", "named", "above"]) if has("subtotals", 0.35) else None
        )
        self.headings, self.gaps = self.subtotals and has("headings", 0.4), has("gaps", 0.4)
        self.grand = (
            chance.choice(["labelled", "unlabelled", "counted", "other", "top"])
            if has("total", 0.6)
            else None
        )
        self.summary = chance.choice(["below", "below", "above", "beside"]) if has("summary", 0.2) else None
        self.footer = has("footer", 0.3)
        self.merged = self.format == "xlsx" and not self.page and has("merged", 0.3)
        self.habits |= {
            f"{name} {getattr(self, name)}"
            for name in ("subtotals", "grand", "summary")
            if getattr(self, name)
        }

    def lines(self, fields, rows, day):
        """The sheet's lines, and the ranges that are merged downwards."""
        stated, gap = day.strftime("%d.%m.%Y" if self.european else "%d %B %Y"), [[]] * bool(self.gaps)
        top = [["Claims listing", None, "Page 1"], [f"As at {stated}"], *gap] if self.title else []
        top += (
            [["From", dt.date(2023, 1, 1), "To", day], ["Branch", "All", "Status", "All"]]
            if self.parameters
            else []
        )
        header, body, key = [self.names[name] for name in fields], [], self.summed[0]
        by_cause = [
            [cause, len(own), Cents(sum(row[key] for row in own))]
            for cause in sorted({row["cause"] for row in rows})
            if (own := [row for row in rows if row["cause"] == cause])
        ]
        summary = [["By cause", "Claims", "Amount"], *by_cause]
        if self.subtotals or self.merged:
            rows = sorted(rows, key=lambda row: row["branch"])
        for branch, own in groupby(rows, lambda row: row["branch"] if self.subtotals else ""):
            own = list(own)
            label = {"labelled": f"{branch} {self.word}", "named": branch, "above": branch}.get(
                self.subtotals
            )
            subtotal = [self.total(fields, own, label)] if self.subtotals else []
            body += [[f"Branch: {branch}"]] if self.headings else []
            listed = [[row[name] for name in fields] for row in own]
            body += [*subtotal, *listed] if self.subtotals == "above" else [*listed, *subtotal]
            body += gap if self.subtotals else []
        label = {"unlabelled": None, "other": self.chance.choice(OTHER_LABELS)}.get(self.grand, self.word)
        grand = [self.total(fields, rows, label, self.grand == "counted")] if self.grand else []
        body = [*grand, *body] if self.grand == "top" else [*body, *gap, *grand]
        lines = [*top, *([*summary, [], []] if self.summary == "above" else []), header]
        start = len(lines)
        for at, line in enumerate(body):
            if self.page and at and at % self.page == 0:
                turned = [
                    [f"Page {at // self.page + 1}" if cell == "Page 1" else cell for cell in each]
                    for each in top
                ]
                lines += [[], *turned, header]
            lines.append(line)
        if self.summary == "beside" and len(body) > 15 and not self.page:
            for at, line in enumerate(summary, start - 1):
                lines[at] = [*lines[at], *[None] * (len(fields) + 1 - len(lines[at])), *line]
        indent = [None] * self.chance.randint(0, max(0, len(fields) - 3))
        lines += [[], [], *([*indent, *line] for line in summary)] if self.summary == "below" else []
        lines += [[], ["End of report"], ["Printed", day + dt.timedelta(2)]] if self.footer else []
        return lines, self._merges(lines, fields, start) if self.merged else []

    def _merges(self, lines, fields, start):
        merges = []
        for at in (fields.index(name) for name in ("branch", "number") if name in fields):
            full = [
                len(line) >= len(fields)
                and sum(cell not in (None, "-") for cell in line[: len(fields)]) == len(fields)
                for line in lines
            ]
            runs = groupby(
                range(start, len(lines)),
                lambda row, at=at, full=full: lines[row][at] if full[row] else object(),
            )
            merges += [(own[0], own[-1], at) for _, rows in runs if len(own := list(rows)) > 1]
        return merges

    def file(self, name, sheets):
        output = io.BytesIO()
        if self.format == "csv":
            ((lines, _),) = sheets.values()
            text, width = (
                io.StringIO(),
                max(map(len, lines)) * (self.chance.random() < 0.5 or self.summary == "beside"),
            )
            padded = ([*map(self.cell, line), *[""] * (width - len(line))] for line in lines)
            csv.writer(text, delimiter=self.separator).writerows(padded)
            output.write(text.getvalue().encode(self.chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
        elif self.format == "xls":
            book, day = xlwt.Workbook(), xlwt.easyxf(num_format_str="dd/mm/yyyy")
            for title, (lines, _) in sheets.items():
                sheet = book.add_sheet(title)
                for row, at, cell in self._cells(lines):
                    sheet.write(row, at, cell, *[day] * isinstance(cell, dt.date))
            book.save(output)
        else:
            with xlsxwriter.Workbook(
                output, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}
            ) as book:
                for title, (lines, merges) in sheets.items():
                    sheet, under = book.add_worksheet(title), set()
                    for top, end, at in merges:
                        sheet.merge_range(top, at, end, at, "", book.add_format())
                        under |= {(row, at) for row in range(top + 1, end + 1)}
                    for row, at, cell in self._cells(lines):
                        if (row, at) not in under:
                            sheet.write(row, at, cell)
        return Upload(f"{name}.{self.format}", output.getvalue())

    def _cells(self, lines):
        return [
            (row, at, self.cell(cell))
            for row, line in enumerate(lines)
            for at, cell in enumerate(line)
            if cell is not None
        ]


MONEY = ("paid", "reserve", "incurred", "payment")


def written(seed, clean=False):
    chance = random.Random(seed)
    writer = Writer(chance, clean)
    count = chance.choice([chance.randint(12, 30), chance.randint(30, 150)])
    claims = claims_for(chance, count, writer.has("round amounts", 0.15))
    shape = chance.choice(["claims"] * 5 + ["payments"] * 3 + ["snapshots", "extracts"])
    money = chance.choice(
        [["paid"], ["paid", "reserve"], ["paid", "incurred"], ["paid", "reserve", "incurred"]]
    )
    fields = ["number", "loss", "branch", "cause", "status"]
    days = [dt.date(2024, 12, 31), dt.date(2025, 6, 30), AS_AT]
    extracts = {day: [each.at(day) for each in claims if each.loss <= day] for day in days}
    if shape == "payments":
        money = ["payment", *chance.choice([[], [], ["paid"], ["reserve"], money])]
        fields.insert(2, "date")
        rows = [
            each.at(day) | {"date": day, "payment": Cents(cents)}
            for each in claims
            for day, cents in each.payments
        ]
        rows = (
            sorted(rows, key=lambda row: row["date"], reverse=chance.random() < 0.3)
            if chance.random() < 0.5
            else rows
        )
        extracts = {AS_AT: rows}
    elif shape == "snapshots":
        fields.insert(chance.choice([0, 5]), "as_at")
        extracts = {AS_AT: [row for day in chance.sample(days, 3) for row in extracts[day]]}
    elif shape == "claims":
        fields = [
            name for name in fields if name not in ("number", "loss") or not writer.has(f"no {name}", 0.12)
        ]
        extracts = {AS_AT: extracts[AS_AT]}
    fields += money
    if writer.has("shuffled columns", 0.2):
        chance.shuffle(fields)
    writer.choose_layout(fields)
    extracts = {day: rows for day, rows in extracts.items() if len(rows) > 3}
    if len(extracts) > 1 and writer.format != "csv" and writer.has("a sheet an extract", 0.5):
        files = [
            writer.file(
                "book",
                {
                    f"Run {chance.random():.4f}": writer.lines(fields, rows, day)
                    for day, rows in extracts.items()
                },
            )
        ]
    else:
        files = [
            writer.file(f"book {chance.random():.4f}", _sheets(writer, fields, rows, day))
            for day, rows in extracts.items()
        ]
    now = [each.at(AS_AT) for each in claims]
    truth = {
        "claims": count,
        "open": sum(row["status"] for row in now),
        "paid": sum(row["paid"] for row in now) / 100,
    }
    if {"reserve", "incurred"} & set(money):
        truth |= {
            name: sum(row[own] for row in now) / 100
            for name, own in (("outstanding", "reserve"), ("incurred",) * 2)
        }
    return Written(
        chance.sample(files, len(files)), truth, {*writer.habits, shape, writer.format, writer.language}
    )


def _sheets(writer, fields, rows, day):
    if writer.format == "csv":
        return {"": writer.lines(fields, rows, day)}
    sheets = (
        {"Cover": ([["Claims report"], ["Prepared for", "The committee"]], [])}
        if writer.has("cover", 0.2)
        else {}
    )
    if len(rows) >= 24 and writer.has("a sheet a part", 0.3):
        return sheets | {f"Part {part + 1}": writer.lines(fields, rows[part::3], day) for part in range(3)}
    sheets["Claims"] = writer.lines(fields, rows, day)
    still_open = [row for row in rows if row["status"]]
    if len(still_open) > 3 and "payment" not in fields and writer.has("a sheet of open claims", 0.2):
        sheets["Open claims"] = writer.lines(fields, still_open, day)
    return sheets


def fate(seed, clean=False):
    """ "right", "asked" or "refused", or else what is silently wrong; and what was said."""
    book = written(seed, clean)
    try:
        table = read(*book.files)
    except ClaimdashError as error:
        return "refused", str(error)
    if questions := [each for each in checks.findings(table) if each.answers]:
        return "asked", " ".join(each.message for each in questions)
    found = {name: getattr(statement.standing(table), name) for name in book.truth}
    alarms = [each.message for each in checks.findings(table) if each.code == "total_mismatch"]
    if found == book.truth and not alarms:
        return "right", ""
    return "wrong", f"{found} for {book.truth} {alarms[:1]}"


if __name__ == "__main__":
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    seeds = range(first, first + int(sys.argv[1]))
    fates = Parallel(-1)(delayed(fate)(seed) for seed in seeds)
    for seed, (outcome, said) in zip(seeds, fates, strict=True):
        if outcome != "right":
            print(seed, outcome, said, sorted(written(seed).habits))
    print(dict(Counter(outcome for outcome, _ in fates)))
