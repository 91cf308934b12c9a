"""Finding words in names that are abbreviated, accented or run together."""

import functools
import re
import unicodedata

LONGEST_ENDING = 3
_whole_words: set[str] = set()
_stems: set[str] = set()


class Hint:
    """A meaning, and the words that suggest it. `name in hint` asks whether a name has one of them.

    In the list, `word` matches a whole word, `word*` its start, `*word*` any part of it, and `two_words`
    a phrase.
    """

    def __init__(self, vocabulary: str, unless: "Hint | None" = None) -> None:
        patterns = []
        for entry in vocabulary.split():
            spelled = _spaced(entry)
            before, after = ("" if end == "*" else r"\b" for end in (entry[0], entry[-1]))
            patterns.append(before + spelled.replace(" ", " ?") + after)
            (_whole_words if after else _stems).add(spelled.replace(" ", ""))
        self._pattern, self._unless = re.compile("|".join(patterns)), unless

    def __contains__(self, name: str) -> bool:
        return bool(self._pattern.search(words(name))) and not (self._unless and name in self._unless)

    def covers(self, name: str, *others: "Hint") -> bool:
        """Whether the name has one of these words, and none beyond them and those of the others."""
        hints = (self, *others)
        return name in self and all(any(word in hint for hint in hints) for word in words(name).split())


def key(name: str) -> str:
    """Equal for one column's name in different files."""
    return re.sub(r"[\s_]+", "", name).casefold()


@functools.lru_cache(maxsize=16_384)
def words(name: str) -> str:
    """In lower case, without accents, and a space apart: VLRPAGADO is "vlr pagado", and O/S is "os"."""
    return " ".join(piece for word in _spaced(name[:200]).split() for piece in _taken_apart(word))


def plain(text: str) -> str:
    return _unaccented(text).casefold()


def _unaccented(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))


def _spaced(name: str) -> str:
    text = _unaccented(name)
    text = re.sub(r"(?<![^\W_])([^\W\d_])[./](?=[^\W\d_](?![^\W_]))", r"\1", text)
    text = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[a-z]{2})|(?<=[A-Z])(?=[A-Z][a-z]{2})(?!(?<=I)D)", " ", text
    )
    text = re.sub(r"#(?! ?\d)|\bN°", " no ", text)
    return " ".join(re.findall(r"[^\W\d_]+", text.casefold()))


def _taken_apart(word: str) -> list[str]:
    """Into known words laid end to end, exact ones first. A short word is left: "paid" has no "id" in it."""
    if not 5 <= len(word) <= 30 or is_known(word, 0):
        return [word]
    return _pieces(word, 0) or _pieces(word, LONGEST_ENDING) or [word]


def _pieces(word: str, ending: int) -> list[str] | None:
    for cut in range(len(word) - 2, 1, -1):
        if is_known(word[:cut], ending) and (rest := _pieces(word[cut:], ending)):
            return [word[:cut], *rest]
    return [word] if is_known(word, ending) else None


def is_known(word: str, ending: int) -> bool:
    """Whether a hint has this word, or its stem with at most `ending` letters more."""
    return word in _whole_words or any(word[: len(word) - more] in _stems for more in range(ending + 1))
