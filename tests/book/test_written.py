"""Known books, written in random mixtures of habits, read back to the cent or ask why not."""

from collections import Counter

import pytest

from tests.book.written import fate


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_none_is_silently_wrong_and_few_need_a_question(first):
    fates = {seed: fate(seed) for seed in range(first, first + 40)}
    assert {seed: said for seed, (outcome, said) in fates.items() if outcome in ("wrong", "refused")} == {}
    assert Counter(outcome for outcome, _ in fates.values())["right"] >= 38


def test_clean_files_raise_no_question():
    assert {fate(seed, clean=True) for seed in range(40)} == {("right", "")}
