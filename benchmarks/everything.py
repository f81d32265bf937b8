"""Every benchmark in one table, or those named: python benchmarks/everything.py saving crowd"""

import os
import platform
import sys
import time
from collections.abc import Iterator
from compileall import compile_dir
from importlib import import_module
from importlib.metadata import version

from measure import Figure, report

BENCHMARKS = (
    *("saving", "crowd", "exporting", "admin_pages", "background_jobs", "display_timing"),
    *("starting", "commands", "functions", "simulating", "reporting", "first_use", "input_files"),
    *("qods", "mpt", "glmm", "anova", "hierarchical"),
    *("hierarchical_calibration", "qods_error_rates", "power_agreement"),
)
LIBRARIES = ("trialtree", "flask", "granian", "sqlalchemy", "numpy", "pandas", "numba", "nutpie")


def run(names: list[str]) -> Iterator[Figure]:
    for name in names:
        yield Figure(f"**{name}**", "")
        began = time.perf_counter()
        yield from import_module(name).run()
        yield Figure(f"(`{name}` took {time.perf_counter() - began:.0f} s)", "")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {unknown.pop()!r}; there are {', '.join(BENCHMARKS)}.")
    # As installing does. Otherwise each start could compile our sources again.
    for package in ("analysis", "app", "experiments"):
        compile_dir(import_module(f"trialtree.{package}").__path__[0], quiet=1)
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    print(", ".join(f"{library} {version(library)}" for library in LIBRARIES), end="\n\n")
    report(run(sys.argv[1:] or list(BENCHMARKS)))
