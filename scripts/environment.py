"""The checkout's own Python environment, in .venv. Any Python can run this."""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()


def program(name: str) -> Path:
    return VENV / "Scripts" / f"{name}.exe" if os.name == "nt" else VENV / "bin" / name


def succeeds(*command: object, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call(list(map(str, command)), cwd=ROOT, stdout=output, stderr=output) == 0
    except OSError:
        return False


def fingerprint(path: Path) -> str:
    # An editable install stops working when the checkout moves, so the place counts too.
    return hashlib.sha256(os.fsencode(path) + path.read_bytes()).hexdigest()


def is_current(stamp: Path, declaration: Path) -> bool:
    return stamp.exists() and stamp.read_text() == fingerprint(declaration)


def install(*extras: str) -> None:
    """Install trialtree and these extras, unless that was done for the present pyproject.toml."""
    python, project = program("python"), ROOT / "pyproject.toml"
    stamps = [VENV / f"installed-{part}" for part in ("base", *extras)]
    if python.exists() and all(is_current(stamp, project) for stamp in stamps):
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    if not (_has_our_version(python) and _has_or_gets_pip(python)):
        _create()
    pip = (python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if not succeeds(*pip, "--editable", f".[{','.join(extras)}]" if extras else "."):
        sys.exit("The installation failed; pip's message is above. Run this again to retry.")
    for stamp in stamps:
        stamp.write_text(fingerprint(project))


def _has_our_version(*python: object) -> bool:
    check = f"import sys; sys.exit(not sys.version.startswith('{PYTHON_VERSION}.'))"
    return succeeds(*python, "-c", check, quiet=True)


def _has_or_gets_pip(python: Path) -> bool:
    return any(
        succeeds(python, "-m", *module, quiet=True)
        for module in (["pip", "--version"], ["ensurepip"])
    )


def _create() -> None:
    known = [sys.executable], [f"python{PYTHON_VERSION}"], ["py", f"-{PYTHON_VERSION}"]
    python = next((one for one in known if _has_our_version(*one)), None) or sys.exit(
        f"trialtree needs Python {PYTHON_VERSION}. This is {sys.version.split()[0]}, and "
        f"python{PYTHON_VERSION} is not on PATH. Install it beside this one, and run this again."
    )
    if not succeeds(*python, "-m", "venv", "--clear", VENV):
        sys.exit(f"Could not create {VENV}. On Debian and Ubuntu, install python3-venv first.")


def hand_over(*command: object) -> None:
    """Run the command in this script's place, so that it gets the signals and sets the status."""
    arguments = list(map(str, command))
    sys.stdout.flush()
    if os.name != "nt":
        os.execv(arguments[0], arguments)
    # Windows has no exec. Ctrl+C reaches the child too, which is left to shut down by itself.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    sys.exit(subprocess.call(arguments))
