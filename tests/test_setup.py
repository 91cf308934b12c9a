import socket
import subprocess
import sys

import pytest

import run
from claimdash.cli import main


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """What run.py would run, in a checkout of two files."""
    called = []
    for name in ("pyproject.toml", "requirements.txt", "python"):
        (tmp_path / name).touch()
    for name, path in {"ROOT": tmp_path, "ENVIRONMENT": tmp_path, "PYTHON": tmp_path / "python"}.items():
        monkeypatch.setattr(run, name, path)
    monkeypatch.setattr(run.venv, "create", lambda *_, **__: None)
    monkeypatch.setattr(run.subprocess, "call", lambda command, **_: called.append(command[2:]) or 0)
    return called


def test_run_installs_once_and_again_when_the_dependencies_change(commands, tmp_path):
    run.main(["test", "-k", "a b"])
    run.main(["test"])
    (tmp_path / "requirements.txt").write_text("six")
    run.main(["test"])
    assert [command[0] for command in commands] == ["pip", "pytest", "pytest", "pip", "pytest"]
    assert commands[0][-1] == ".[test]"
    assert commands[1] == ["pytest", "-k", "a b"]


def test_a_failed_install_is_tried_again(commands, monkeypatch, tmp_path):
    monkeypatch.setattr(run.subprocess, "call", lambda *_, **__: 1)
    with pytest.raises(SystemExit, match="Installing failed"):
        run.main(["test"])
    assert not list(tmp_path.glob("installed*"))


def test_the_options_reach_the_server_and_the_pages(monkeypatch):
    from claimdash.ui import workspace
    from claimdash.ui.server import launch as server

    started = []
    monkeypatch.setenv("CLAIMDASH_CLUSTER", "")
    monkeypatch.setattr(server.cli, "main", lambda words, **_: started.extend(words))
    assert workspace.cluster_address() is None
    assert main(["--port", "0", "--no-browser", "--cluster", "tcp://scheduler.invalid:8786"]) == 0
    assert started[2:] == ["--server.address=127.0.0.1", "--server.headless=true", "--server.port=0"]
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
