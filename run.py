"""Set claimdash up in a local environment, and start it.

python run.py [ARGUMENTS]       the dashboard, or a subcommand such as `profile FILE`
python run.py test [ARGUMENTS]  the tests, with any arguments for pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install once, and again only when the dependencies change or the folder moves."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    done = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(recipe + bytes(ROOT)).hexdigest()[:12]}"
    if done.exists() and PYTHON.exists():
        return
    print("Installing claimdash. The first time, this takes a few minutes.", file=sys.stderr, flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("Installing failed; the reason is above. Check the network connection and run this again.")
    done.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"claimdash needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("")
    command = [str(PYTHON), "-m", "claimdash", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # So that whatever stops this process stops the server.
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
