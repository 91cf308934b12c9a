import ast
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import run
from claimdash.cli import main
from claimdash.cli.pasting import as_meant, pasteable


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """What run.py would run, in a checkout of two files."""
    called = []
    for name in ("pyproject.toml", "requirements.txt", "constraints.txt", "python"):
        (tmp_path / name).touch()
    for name, path in {"ROOT": tmp_path, "ENVIRONMENT": tmp_path, "PYTHON": tmp_path / "python"}.items():
        monkeypatch.setattr(run, name, path)
    monkeypatch.setattr(run.venv, "create", lambda *_, **__: None)
    monkeypatch.setattr(run.subprocess, "call", lambda command, **_: called.append(command[2:]) or 0)
    monkeypatch.setattr(run, "show_progress", lambda command: (run.subprocess.call(command), ""))
    return called


def test_run_installs_once_and_again_when_the_dependencies_change(commands, tmp_path):
    run.main(["test", "-k", "a b"])
    run.main(["test"])
    (tmp_path / "requirements.txt").write_text("six")
    run.main(["test"])
    assert [command[0] for command in commands] == ["pip", "pytest", "pytest", "pip", "pytest"]
    assert commands[0][-1] == ".[test]"
    assert "constraints.txt" in commands[0] and commands[1][-4:] == ["-m", "not slow", "-k", "a b"]


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("NewConnectionError(...)\nERROR: No matching distribution found for numpy", "cannot be reached"),
        ("ERROR: No matching distribution found for numpy", "lacks a tested version"),
        ("OSError: [Errno 28] No space left on device", "disk is full"),
        ("Something else", "(?s)Something else.*The reason is above"),
    ],
)
def test_a_failed_install_names_its_cause_and_is_tried_again(commands, monkeypatch, tmp_path, printed, cause):
    monkeypatch.setattr(run, "show_progress", lambda _: (1, printed))
    with pytest.raises(SystemExit, match=cause):
        run.main(["test"])
    assert not list(tmp_path.glob("installed*"))


def test_every_requirement_has_a_tested_version_that_it_allows():
    lines = {
        name: (run.ROOT / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        for name in ("requirements", "constraints")
    }
    pins = [Requirement(line) for line in lines["constraints"] if not line.startswith("#")]
    for wanted in map(Requirement, lines["requirements"]):
        versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == wanted.name.lower()]
        assert versions and all(each in wanted.specifier for each in versions), wanted


def test_a_second_start_opens_the_running_dashboard_unless_that_has_ended(monkeypatch, home):
    from claimdash.ui.server import launch as server

    started, opened = [], []
    monkeypatch.setattr(server, "_is_the_usual_one", False)
    monkeypatch.setattr(server.cli, "main", lambda words, **_: started.append(words))
    monkeypatch.setattr(server.webbrowser, "open", opened.append)
    server.running.announce("http://127.0.0.1:8501/")
    assert main([]) == 0 and (started, opened) == ([], ["http://127.0.0.1:8501/"])
    [record] = home.iterdir()
    record.write_text(json.dumps([os.getpid(), 1.0, "http://127.0.0.1:8501/"]))
    assert main([]) == 0 and len(started) == len(opened) == 1


@pytest.mark.parametrize(
    "words",
    [
        ["--target=Claim Status", "a,b", "été.csv", "a&b", "x~0041", "@y"],
        ['{"a": "$b `c` 5% \\"}', "!x", "~0041", "\u201cq\u201d"],
    ],
)
def test_a_command_is_pasted_as_it_was_meant(words):
    line = pasteable(words)
    assert not set(line) & set("%$`!\\\u201c") and line.count('"') % 2 == 0
    script = f'"{Path(sys.executable).as_posix()}" -c "import sys; print(ascii(sys.argv[1:]))" {line}'
    given = subprocess.run(script, shell=True, capture_output=True, text=True, check=True).stdout
    assert as_meant(ast.literal_eval(given)) == words


def test_the_options_reach_the_server_and_the_pages(monkeypatch):
    from claimdash.ui import workspace
    from claimdash.ui.server import launch as server

    started = []
    monkeypatch.setenv("CLAIMDASH_CLUSTER", "")
    monkeypatch.setattr(server.cli, "main", lambda words, **_: started.extend(words))
    assert workspace.cluster_address() is None
    assert main(["--port", "0", "--no-browser", "--cluster", "tcp://scheduler.invalid:8786"]) == 0
    assert started[2:5] == ["--server.address=127.0.0.1", "--server.headless=true", "--server.port=0"]
    assert workspace.cluster_address() == "tcp://scheduler.invalid:8786"


def test_a_port_in_use_gets_one_plain_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(taken.getsockname()[1]), "--no-browser"]) == 2
    assert "Try another --port" in capsys.readouterr().err


def test_the_first_page_imports_no_modelling_or_document_library():
    script = "import sys, app; print(*sorted({'sklearn', 'docx', 'pptx'} & set(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=run.ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == ""


def test_help_imports_no_table_library():
    script = "import sys, claimdash.cli; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=run.ROOT).returncode == 0
