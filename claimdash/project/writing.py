"""Writing files: where they go unasked, and so that nothing is lost."""

import os
import secrets
from pathlib import Path

from claimdash.errors import ClaimdashError


def home() -> Path:
    return Path(os.environ.get("CLAIMDASH_HOME") or Path.home() / ".claimdash")


def private_folder(folder: Path) -> None:
    """A new one is for this account alone, on Windows too."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ClaimdashError(f"{folder} cannot be written: {error.strerror}.") from error


def draft_for(target: Path) -> Path:
    """Beside it, so that it gets that folder's permissions, and can take the target's place in one step."""
    return target.with_name(f"{target.name[:200]}.{secrets.token_hex(4)}.draft")


def write_whole(path: str | Path, data: bytes) -> None:
    """The path holds the old file or the whole new one, whenever the program stops."""
    target = Path(path).resolve()
    draft = draft_for(target)
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        if draft.exists():
            draft.unlink()


def unwritable(path: str | Path, error: OSError) -> ClaimdashError:
    """Windows refuses to replace a file that another program has open."""
    held = isinstance(error, PermissionError) and Path(path).exists()
    return ClaimdashError(
        f"{path} cannot be written: {error.strerror}."
        + (" If it is open in Excel or Word, close it." if held else "")
    )
