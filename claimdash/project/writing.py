"""Writing a file so that nothing is lost."""

import os
import secrets
from pathlib import Path

from claimdash.errors import ClaimdashError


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
        raise ClaimdashError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()
