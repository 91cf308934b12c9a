"""Set claimdash up in a local environment, and start it.

python run.py [ARGUMENTS]       the dashboard, or a subcommand such as `profile FILE`
python run.py test [ARGUMENTS]  the quick tests, with any arguments for pytest: -m "" runs them all
"""

import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CAUSES = {
    "No space left|not enough space": "The disk is full. claimdash needs about 1.5 GB.",
    "Permission denied|Access is denied": "This folder cannot be written to. Move it to one of your own.",
    "CERTIFICATE_VERIFY_FAILED": (
        "The package index's certificate is not trusted. Set PIP_CERT to your company's."
    ),
    "ProxyError|407 Proxy": "The proxy refused the connection. Check HTTPS_PROXY.",
    "NewConnectionError|ConnectTimeout|ReadTimeout|ConnectionResetError": (
        "The package index cannot be reached. Check the network, or set PIP_INDEX_URL to your company's."
    ),
    "Long Path|name too long": "This folder's path is too long. Move it nearer the top of the disk.",
    "No matching distribution|ResolutionImpossible": (
        "The package index lacks a tested version of a library for this Python and this machine. The lines "
        "above say which. Try Python 3.13."
    ),
}


def install(extras: str) -> None:
    """Install once, and again only when the dependencies change or the folder moves."""
    recipe = b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt", "constraints.txt")
    )
    done = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(recipe + bytes(ROOT)).hexdigest()[:12]}"
    if done.exists() and PYTHON.exists():
        return
    print("Installing claimdash. The first time, this takes a few minutes.", file=sys.stderr, flush=True)
    try:
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    except OSError as error:
        sys.exit(f"Installing failed. {ENVIRONMENT} cannot be made: {error.strerror}.")
    except subprocess.CalledProcessError:
        sys.exit("Installing failed. This Python has no pip. On Debian or Ubuntu, install python3-venv.")
    # Users have no compiler. odfpy, which the tests use, comes only as source, and is plain Python.
    wheels = ["--only-binary", ":all:", "--no-binary", "odfpy"]
    wanted = ["--constraint", "constraints.txt", *wheels, "--editable", f".{extras}"]
    status, printed = show_progress(
        [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *wanted]
    )
    if status:
        cause = next(
            (said for sign, said in CAUSES.items() if re.search(sign, printed)), "The reason is above."
        )
        sys.exit("\n".join([*printed.splitlines()[-12:], "", f"Installing failed. {cause}"]))
    done.touch()


def show_progress(command: list[str]) -> tuple[int, str]:
    """Run pip, and name each library as it comes."""
    lines = []
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as pip:
        for line in pip.stdout or ():
            lines.append(line)
            if found := re.match(r"Collecting [\w.-]+|Installing collected packages", line):
                print(f"  {found[0]}", file=sys.stderr, flush=True)
    return pip.returncode, "".join(lines)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"claimdash needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call(
            [str(PYTHON), "-m", "pytest", "-n", "auto", "-m", "not slow", *arguments[1:]], cwd=ROOT
        )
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
