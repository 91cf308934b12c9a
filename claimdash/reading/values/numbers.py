"""Numbers as people and accounting systems write them."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.reading.cells import matches

CURRENCY_CODES = (
    "AED ARS AUD BDT BGN BHD BRL BWP CAD CHF CLP CNY COP CZK DKK DZD EGP ETB EUR GBP GHS HKD HUF IDR ILS INR "
    "ISK JOD JPY KES KRW KWD LKR MAD MUR MXN MYR NAD NGN NOK NZD OMR PEN PHP PKR PLN QAR RMB RON RUB RWF SAR "
    "SEK SGD THB TND TRY TWD TZS UAH UGX USD VND XAF XOF ZAR ZMW FCFA CFA Birr Ksh Rs Rp zł Kč lei ብር 元 円"
)
CURRENCY = rf"(?:[A-Z]{{0,3}}\p{{Sc}}|(?i:{'|'.join(CURRENCY_CODES.split())})\.?|(?:Br|Fr|kr|Kr|RM)\.?|R )"
# Sign, currency and brackets come in any order around the digits.
WRITTEN = (
    rf"^(?P<before>[-+−–(]? ?(?:{CURRENCY})? *[-+−–(]? ?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?(?:[.,]-?)?(?:[eE][-+]?\d{1,3})?)"
    rf"(?P<after> ?\)? *(?:{CURRENCY}|Ft|%)? ?(?:[-−)]|(?i:CR|DR))?)$"
)
PLAIN = r"^-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"


def _shape(decimal: str) -> str:
    group = r"[,'’ ]" if decimal == "." else r"[.'’ ]"
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"^{whole}(?:[{decimal}](?:\d*|-))?(?:[eE][-+]?\d+)?$"


def parse(values: pa.Array, decimal: str, native: bool = False) -> np.ndarray:
    """Each value as a float, or NaN. Where `native`, plain numbers keep their point whatever `decimal` is."""
    numbers = np.full(len(values), np.nan)
    rest = pc.binary_length(values).to_numpy() > 0
    if decimal == "." or native:
        try:
            numbers[rest] = _floats(values.filter(rest))
            rest[:] = False
        except pa.ArrowInvalid:
            plain = matches(values, PLAIN)
            numbers[plain] = _floats(values.filter(plain))
            rest &= ~plain
    if rest.any():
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


def votes(values: pa.Array, native: bool = False) -> Counter[str]:
    """How many values make sense with only one decimal mark, and how many ("either") change with it."""
    values = values.filter(matches(values, "[.,]"))
    if native:
        values = values.filter(~matches(values, PLAIN))
    digits = _parts(values)[1]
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
    """The distinct signs or codes, whichever there are more of: "$" and "USD" may be one currency."""
    marks = pc.extract_regex(values, f"(?P<mark>{CURRENCY})").flatten()[0].drop_null().unique().to_pylist()
    found = sorted({mark.strip(". ").upper() for mark in marks})
    signs = sorted({mark[-1] for mark in found if not mark.isalpha()})
    return max(signs, [mark for mark in found if mark.isalpha() and len(mark) == 3], key=len)
