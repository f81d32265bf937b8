"""Install what the tests need, a browser included, and run them. Arguments go to pytest."""

import os
import sys

from chromium import SETTING, find_or_install_chromium
from environment import ROOT, hand_over, install, program

# There is a test process on every core, so more threads would only compete.
THREAD_SETTINGS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Two more than there are cores, since many tests wait for a browser, a server or the disk.
PROCESSES = min((os.cpu_count() or 1) + 2, 8)

if __name__ == "__main__":
    install("test")
    os.environ[SETTING] = find_or_install_chromium()
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
    # With this set, every server and command that a test starts would compile the sources again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.chdir(ROOT)
    # A file's tests stay in one process, where they share its servers and fitted models.
    # tests/conftest.py sets the order of the files.
    sharing = (f"--numprocesses={PROCESSES}", "--dist=loadfile", "--no-loadscope-reorder")
    hand_over(program("pytest"), *sharing, *sys.argv[1:])
