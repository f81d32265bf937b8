"""A Chromium for the browser tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from environment import program, succeeds

SETTING = "TRIALTREE_CHROMIUM"
# The headless shell builds no toolbar for each new profile, which saves a second a test.
SHELL = "chromium-headless-shell"
NAMES = (SHELL, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
PRINT_PLAYWRIGHTS_PATH = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
"""


def find_or_install_chromium() -> str:
    if named := os.environ.get(SETTING):
        path = shutil.which(named) or sys.exit(f"{SETTING} is {named!r}, which is not a program.")
    else:
        path = (
            _on_path()
            or _from_playwright()
            or _from_debian()
            or sys.exit(f"Could not get a Chromium. Install one, and put its path in {SETTING}.")
        )
    return str(Path(path).absolute())


def _on_path() -> str | None:
    return next(filter(None, map(shutil.which, NAMES)), None)


def _from_playwright() -> str | None:
    python = program("python")
    asked = [str(python), "-X", "utf8", "-c", PRINT_PLAYWRIGHTS_PATH]
    path = subprocess.check_output(asked, encoding="utf-8").strip()
    download = (python, "-m", "playwright", "install", "--no-shell", "chromium")
    if not Path(path).exists() and not succeeds(*download):
        return None
    # On Linux the download needs system libraries that a bare machine lacks.
    return path if sys.platform != "linux" or succeeds(path, "--version", quiet=True) else None


def _from_debian() -> str | None:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return None
    print("Playwright's Chromium is not to be had. Installing Debian's package.", flush=True)
    apt_get = ("apt-get",) if os.geteuid() == 0 else ("sudo", "apt-get")
    if succeeds(*apt_get, "update"):
        succeeds(*apt_get, "install", "--yes", "--no-install-recommends", SHELL)
    return _on_path()
