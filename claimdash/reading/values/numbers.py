"""Numbers as people and accounting systems write them."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.reading.cells import Cells, matches
from claimdash.vocabulary.terms import CURRENCY_CODES, CURRENCY_OF_SIGN, CURRENCY_WORDS

_NAMED = "|".join(f"{CURRENCY_CODES} {CURRENCY_WORDS}".split())
CURRENCY = rf"(?:[A-Z]{{0,3}}\p{{Sc}}|(?i:{_NAMED})\.?|(?:Br|Fr|kr|Kr|RM)\.?|R )"
# Sign, currency and brackets come in any order around the digits.
WRITTEN = (
    rf"^(?P<before>[-+−–(]? ?(?:{CURRENCY})? *[-+−–(]? ?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?(?:[.,]-?)?(?:[eE][-+]?\d{1,3})?)"
    rf"(?P<after> ?\)? *(?:{CURRENCY}|Ft|%)? ?(?:[-−)]|(?i:CR|DR))?)$"
)
FIRST_VALUES = 2_000
PLAIN = r"^-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"


def _shape(decimal: str) -> str:
    group = r"[,'’ ]" if decimal == "." else r"[.'’ ]"
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"^{whole}(?:[{decimal}](?:\d*|-))?(?:[eE][-+]?\d+)?$"


def parse(values: pa.Array, decimal: str, stored: bool | np.ndarray = False) -> np.ndarray:
    """Each value as a float, or NaN. A `stored` plain number keeps its point whatever `decimal` is."""
    numbers = np.full(len(values), np.nan)
    rest = pc.binary_length(values).to_numpy() > 0
    plain = rest & (stored | (decimal == "."))
    try:
        numbers[plain] = _floats(values.filter(plain))
    except pa.ArrowInvalid:
        plain &= matches(values, PLAIN)
        numbers[plain] = _floats(values.filter(plain))
    if (rest := rest & ~plain).any():
        numbers[rest] = _written(values.filter(rest), decimal)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _floats(values: pa.Array) -> np.ndarray:
    return values.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _narrow(values: pa.Array) -> pa.Array:
    """Full-width digits and signs as ordinary ones."""
    wide = matches(values, "[！-～]")
    return pc.if_else(wide, pc.utf8_normalize(values, "NFKC"), values) if wide.any() else values


def _parts(values: pa.Array) -> list[pa.Array]:
    return [part.fill_null("") for part in pc.extract_regex(_narrow(values), WRITTEN).flatten()]


def _written(values: pa.Array, decimal: str) -> np.ndarray:
    before, digits, after = _parts(values)
    valid = matches(digits, _shape(decimal)) & matches(digits, r"\d")
    valid &= matches(before, r"\(") == matches(after, r"\)")
    percent = matches(after, "%")
    bare = pc.replace_substring_regex(digits.filter(valid), rf"[^\deE+\-{decimal}]|-$", "")
    numbers = np.full(len(values), np.nan)
    numbers[valid] = _floats(pc.replace_substring(bare, ",", "."))
    numbers[percent] = np.round(numbers[percent] / 100, 15)
    numbers[matches(before, "[-−–(]") | matches(after, "[-−]|(?i:CR)$")] *= -1
    # The accounting format shows zero as a dash beside the currency.
    numbers[matches(values, rf"^(?:{CURRENCY} *[-–]|[-–] *{CURRENCY})$")] = 0
    return numbers


def votes(cells: Cells) -> Counter[str]:
    """How many values make sense with only one decimal mark, and how many ("either") change with it."""
    first = _votes(typed(cells, FIRST_VALUES))
    return first if first["."] or first[","] or len(cells.values) <= FIRST_VALUES else _votes(typed(cells))


def typed(cells: Cells, most: int | None = None) -> pa.Array:
    """The values with a point or a comma that a person may have typed."""
    values, stored = cells.values[:most], np.broadcast_to(cells.stored, len(cells.values))[:most]
    marked = matches(values, "[.,]")
    return values.filter(marked & ~(stored & matches(values, PLAIN)) if stored.any() else marked)


def _votes(values: pa.Array) -> Counter[str]:
    simple = matches(values, r"^-?[\d.,]+$")  # Taking the others apart is slow.
    digits = pa.concat_arrays([pc.utf8_ltrim(values.filter(simple), "-"), _parts(values.filter(~simple))[1]])
    digits = digits.filter(matches(digits, "[.,]"))
    point, comma = matches(digits, _shape(".")), matches(digits, _shape(","))
    found = {".": point & ~comma, ",": comma & ~point, "either": point & comma}
    return Counter({mark: int(flags.sum()) for mark, flags in found.items()})


def is_number(values: pa.Array) -> np.ndarray:
    """Under either decimal mark."""
    found = ~np.isnan(parse(values, "."))
    if not found.all():
        found[~found] = ~np.isnan(parse(values.filter(~found), ","))
    return found


def currencies(values: pa.Array) -> list[str]:
    """Those that the amounts are written in. A bare "$" is taken to be whichever dollar is named."""
    before, _, after = _parts(values.filter(matches(values, r"[^\d.,\s-]")))
    around = pa.concat_arrays([before.unique(), after.unique()])
    found = set(currency_of(around)) - {""}
    codes = found & set(CURRENCY_CODES.split())
    signs = {mark for mark in found if not mark.isalpha()}
    return sorted(codes | (signs if codes <= {"EUR", "GBP"} or len(signs) > 1 else set()))


def currency_of(values: pa.Array) -> list[str]:
    """Each one's code or sign, and "" where it has none."""
    marks = pc.extract_regex(values, f"(?P<mark>{CURRENCY})").flatten()[0].fill_null("").to_pylist()
    return [CURRENCY_OF_SIGN.get(mark, mark) for mark in (each.strip(". ").upper() for each in marks)]
