"""The set-up scripts' decisions. The programs that they call are stood in for."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[1] / "scripts")
    return importlib.import_module


@pytest.fixture
def checkout(script, tmp_path, monkeypatch):
    """The environment module in a checkout whose .venv has a Python, and what pip was asked for."""
    environment, installs = script("environment"), []

    def succeeds(*command, quiet=False):
        if "install" in command:
            installs.append(command[-1])
        return "broken" not in (tmp_path / "pyproject.toml").read_text() or "install" not in command

    monkeypatch.setattr(environment, "ROOT", tmp_path)
    monkeypatch.setattr(environment, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(environment, "succeeds", succeeds)
    environment.program("python").parent.mkdir(parents=True)
    environment.program("python").touch()
    return environment, installs


def test_pip_runs_only_for_a_new_extra_or_a_changed_project(checkout, tmp_path):
    environment, installs = checkout
    for project, extra in [("a", "test"), ("a", "test"), ("a", ""), ("b", ""), ("b", "test")]:
        (tmp_path / "pyproject.toml").write_text(project)
        environment.install(*extra.split())
    assert installs == [".[test]", ".", ".[test]"]


def test_a_failed_install_is_tried_again(checkout, tmp_path):
    environment, installs = checkout
    (tmp_path / "pyproject.toml").write_text("broken")
    for _ in range(2):
        with pytest.raises(SystemExit, match="installation failed"):
            environment.install()
    assert installs == [".", "."]


def test_an_environment_of_another_python_is_made_anew_with_the_right_one(checkout, monkeypatch):
    environment, made = checkout[0], []

    def succeeds(*command, quiet=False):
        if "venv" in command:
            made.append(command[0])
        return "-c" not in command or command[0] == "python3.14"

    (environment.ROOT / "pyproject.toml").touch()
    monkeypatch.setattr(environment, "succeeds", succeeds)
    environment.install()
    assert made == ["python3.14"]


def test_a_missing_python_is_named_and_the_environment_is_kept(script, tmp_path, monkeypatch):
    environment = script("environment")
    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "PYTHON_VERSION", "3.99")
    (tmp_path / "kept").touch()
    with pytest.raises(SystemExit, match=r"needs Python 3\.99"):
        environment.install()
    assert (tmp_path / "kept").exists()


def test_a_named_chromium_that_is_absent_is_not_replaced_by_another(script, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIALTREE_CHROMIUM", str(tmp_path / "absent"))
    with pytest.raises(SystemExit, match=r"TRIALTREE_CHROMIUM is .*absent"):
        script("chromium").find_or_install_chromium()
