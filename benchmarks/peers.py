"""Runs another tool's script in an environment of its own."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).parent / ".peers"


def run_in(requirements: list[str], script: Path, *arguments: object) -> dict:
    """The JSON that the script prints last. The environment is made on first use, and kept."""
    home = HOME / hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:10]
    python = home / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        (home / "ready").touch()
    command = [python, "-P", script, *map(str, arguments)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(printed.strip().splitlines()[-1])
