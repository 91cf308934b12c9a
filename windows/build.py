"""Builds claimdash-windows.zip, with Python and every library inside: python -m windows.build [OUT.zip]

It runs on Linux, and needs micromamba and uv on the PATH. Python is conda-forge's, and the libraries are
PyPI's wheels, at the versions in constraints.txt.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from importlib.metadata import distributions
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.13"
NAME = "claimdash-windows.zip"
LIBRARIES = "Lib/site-packages"
# What only builds, tests or other programs use.
UNUSED = {
    "": "conda-meta etc include libs share Tools Scripts bin Library pythonw.exe **/*.pdb **/__pycache__",
    "DLLs": "_test* _tkinter* _ctypes_test* tcl* tk*",
    "Lib": "test idlelib tkinter turtledemo ensurepip pydoc_data",
    LIBRARIES: (
        "bin share pip pip-* **/tests **/*.pyi **/*.pyx **/*.pxd **/*.h **/*.lib **/*.js.map "
        "pyarrow/include pyarrow/src pyarrow/*flight* "
        "plotly/labextension plotly/package_data/widgetbundle.js plotly/package_data/datasets "
        "pydeck/nbextension sklearn/datasets/data sklearn/datasets/images streamlit/.agents"
    ),
}
# Python's own launcher for scripts runs the program that is appended to it. -I shuts out the PC's own Python.
START = b"#!<launcher_dir>\\python\\python.exe -I -B\r\n"
MAIN = """import sys
from claimdash.cli import main

status = main()
if status == 2 and len(sys.argv) == 1:  # After a double click, the window would close on its message.
    input("Press Enter to close this window.")
sys.exit(status)
"""
READ_ME = """claimdash

1. Unzip this whole folder to anywhere that you can write to, such as Documents.
2. Double-click claimdash.exe. Your browser opens.
3. Keep the black window open while you work. Close it to stop.

Nothing is installed, and nothing is sent anywhere. To remove claimdash, delete this folder.
The manual is in the folder "manual". Start with guide.md. For an IT department, there is it.md.
"""


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, stdout=sys.stderr)


def install(target: Path, *wanted: object) -> None:
    """The wheels for Windows."""
    platform = ("--python-version", PYTHON, "--python-platform", "x86_64-pc-windows-msvc")
    pinned = ("--only-binary", ":all:", "--constraint", ROOT / "constraints.txt", "--link-mode", "copy")
    run(
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        sys.executable,
        "--target",
        target,
        *platform,
        *pinned,
        *wanted,
    )


def build(out: Path, scratch: Path) -> None:
    top = scratch / "claimdash"
    python, here = top / "python", scratch / "compiler"
    conda = (
        "micromamba",
        "create",
        "--quiet",
        "--yes",
        "--always-copy",
        "--override-channels",
        "-c",
        "conda-forge",
    )
    run(*conda, "--prefix", python, "--platform", "win-64", f"python={PYTHON}")
    run(*conda, "--prefix", here, f"python={PYTHON}")
    run("uv", "build", "--quiet", "--wheel", "--python", sys.executable, "--out-dir", scratch, ROOT)
    install(python / LIBRARIES, *scratch.glob("*.whl"))

    (top / "claimdash.exe").write_bytes(_launcher(python))
    (top / "Read me.txt").write_text(READ_ME, encoding="utf-8", newline="\r\n")
    (top / "Licences.txt").write_text("\n\n".join(_licences(python)), encoding="utf-8", newline="\r\n")
    shutil.copytree(ROOT / "docs", top / "manual")
    for library in (python / "Library" / "bin").glob("*.dll"):  # There they would need a PATH.
        if not (python / library.name).exists():
            library.rename(python / "DLLs" / library.name)
    _trim(python)
    # Unzipping changes the files' times, and the folder may be read-only, so this is done once and for all.
    compiling = ("-m", "compileall", "-qq", "-j0", "--invalidation-mode", "unchecked-hash", "-s", top)
    run(here / "bin" / "python", *compiling, python / "Lib")

    files = sorted(path for path in top.rglob("*") if path.is_file())
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in files:
            archive.write(path, path.relative_to(scratch))
    unzipped, longest = (
        sum(path.stat().st_size for path in files),
        max(len(str(path.relative_to(scratch))) for path in files),
    )
    print(
        f"{out}: {out.stat().st_size / 1e6:.0f} MB. Unzipped, {unzipped / 1e6:.0f} MB in "
        f"{len(files):,} files."
    )
    print(f"Its longest path has {longest} of the 259 characters that Windows allows.")


def _launcher(python: Path) -> bytes:
    program = BytesIO()
    with zipfile.ZipFile(program, "w") as archive:
        archive.writestr("__main__.py", MAIN)
    [stub] = python.rglob("pip/_vendor/distlib/t64.exe")
    return stub.read_bytes() + START + program.getvalue()


def _licences(python: Path) -> Iterator[str]:
    """In full, since trimming takes away some of the folders that they come in."""

    def entry(name: str, files: list[Path], stated: str = "") -> str:
        texts = [each.read_text(encoding="utf-8", errors="replace") for each in files if each.is_file()]
        if not (texts or stated):
            raise SystemExit(f"{name} has no licence.")
        return "\n".join(["=" * 78, f"{name}  {stated}", "=" * 78, *texts])

    yield entry("The launcher, from distlib", list(python.rglob("pip/_vendor/distlib/LICENSE*")))
    for record in sorted((python / "conda-meta").glob("*.json")):
        about = json.loads(record.read_bytes())
        own = sorted(Path(about["extracted_package_dir"], "info", "licenses").rglob("*"))
        if about["name"] not in ("pip", "tk"):
            yield entry(f"{about['name']} {about['version']}", own, about.get("license", ""))
    for each in sorted(distributions(path=[str(python / LIBRARIES)]), key=lambda each: each.name.lower()):
        own = [
            Path(str(file.locate()))
            for file in each.files or ()
            if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))
        ]
        facts = each.metadata.json
        stated = str(facts.get("license_expression") or facts.get("license", "")).partition("\n")[0]
        if each.name != "pip":
            yield entry(f"{each.name} {each.version}", own, stated)


def _trim(python: Path) -> None:
    for folder, patterns in UNUSED.items():
        for path in [path for pattern in patterns.split() for path in (python / folder).glob(pattern)]:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        build(Path(sys.argv[1] if sys.argv[1:] else NAME).resolve(), Path(folder))
