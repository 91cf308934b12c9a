"""What a column's name says about it. Names only tip the balance where the values allow either reading."""

import re

MONEY = (
    "amount amt paid payment payments incurred reserve reserves cost costs cst premium loss losses value "
    "price fee fees expense expenses recovery recoveries recovered salvage deductible excess limit sum "
    "total gross net income salary balance estimate estimated settlement indemnity outstanding charge "
    "charges claimed payout usd eur gbp etb betrag montant importe valor"
)
NUMBERED = "id no nr num number nbr ref reference key uuid guid serial index idx nummer numero"
PARTIES = (
    "claim claims clm policy pol household hh member customer cust client claimant insured patient person "
    "account contract case file row record certificate invoice vehicle policyholder transaction"
)


def key(name: str) -> str:
    """Equal for one column's name in different files."""
    return re.sub(r"[\s_]+", "", name).casefold()


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[a-z]{2})|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    spaced = re.sub(r"\bI D", "ID ", spaced).lower().replace("#", " no ")
    spaced = re.sub(rf"\b({'|'.join(PARTIES.split())})(id|no|nr|num|number|ref)\b", r"\1 \2", spaced)
    return re.findall(r"[^\W\d_]+", spaced)


def says(name: str, vocabulary: str) -> bool:
    return not set(words(name)).isdisjoint(vocabulary.split())


def is_numbered(name: str) -> bool:
    """ "Claim No" and "IDpol", but not "Number of claims" or "No claims bonus"."""
    found = words(name)
    if not found or says(name, "of count") or (found[-1] == "index" and len(found) > 1):
        return False
    return found[-1] in NUMBERED.split() or "id" in found or found[0] in ("ref", "nr", "numero")


def is_party(name: str) -> bool:
    """Names a claim, a policy or a person, and nothing about it."""
    rest = set(words(name)) - set(NUMBERED.split()) - {"code"}
    return bool(rest) and rest <= set(PARTIES.split())


def is_money(name: str) -> bool:
    return (says(name, MONEY) or bool(re.search("[$£€]", name))) and not (
        is_numbered(name)
        or says(name, "date year month day days code type ratio rate count age zip postcode")
    )


def is_dated(name: str) -> bool:
    return says(name, "date dt dob datum fecha born opened closed reported received") and not (
        says(name, "days to since") or is_money(name) or is_numbered(name)
    )
