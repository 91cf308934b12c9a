"""A command as one line that cmd, PowerShell and bash all read alike."""

import re
from collections.abc import Sequence

ESCAPED = "--escaped"
BARE = re.compile(r"(--)?\w[\w./:=-]*", re.ASCII)
# Some shell acts on each of these even between double quotes, and no two escape them alike.
ACTIVE = re.compile('["%!$`\\\\\u201c-\u201e\x00-\x1f]')


def pasteable(words: Sequence[str]) -> str:
    """If a word has such a character, they are all written as ~ and four hex digits, after a flag."""
    if any(map(ACTIVE.search, words)):
        spelled = [
            re.sub(f"~|{ACTIVE.pattern}", lambda found: f"~{ord(found[0]):04x}", word) for word in words
        ]
        words = [*spelled, ESCAPED]
    return " ".join(word if BARE.fullmatch(word) else f'"{word}"' for word in words)


def as_meant(words: Sequence[str]) -> list[str]:
    """Escapes are read only with the flag, so a name that looks like one is safe in any other command."""
    if ESCAPED not in words:
        return list(words)
    return [
        re.sub("~([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), word)
        for word in words
        if word != ESCAPED
    ]
