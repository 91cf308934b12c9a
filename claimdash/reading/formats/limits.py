"""The sizes past which a file is refused."""

from claimdash.errors import ClaimdashError

MAX_BYTES = 8 * 10**9
MAX_UNPACKED_BYTES = 4 * 10**9


def check_size(name: str, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise ClaimdashError(f"{name} is over the limit of {limit / 1e9:g} GB. Export fewer rows or columns.")


def check_unpacked(name: str, size: int) -> None:
    check_size(f"{name}, unpacked,", size, MAX_UNPACKED_BYTES)
