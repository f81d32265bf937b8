"""Every public function and every result's plot, on a usual study and on one ten times as large.

They are listed slowest first. A time includes printing the result, or saving the figure as SVG.
Nothing needs more than ten times as long for ten times the people, so more is flagged; so is a
public function that function_cases.py has no case for. Name packages to time only those.
"""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from io import BytesIO
from pkgutil import iter_modules, walk_packages

from function_cases import CASES, Call
from matplotlib.figure import Figure as Drawing
from measure import Figure, Timing, report, timed
from simulated_studies import SIZES, simulated_studies

import trialtree.analysis
from trialtree.analysis.results import Result

TOO_MUCH_GROWTH = 15
"""Ten, and room for the noise of two timings."""
QUICK_S = 0.25
"""A time below this is the best of three, and too short for its growth to matter."""
PACKAGES = [found.name for found in iter_modules(trialtree.analysis.__path__) if found.ispkg]


def run(packages: Iterable[str] = CASES) -> Iterator[Figure]:
    usual, large = (
        {
            _name(call.func): _time(call, warm=size != SIZES[0])
            for package in packages
            for call in CASES[package](simulated_studies(size))
        }
        for size in SIZES
    )
    for name in sorted(set(_public_names()) - usual.keys()) if packages is CASES else ():
        yield Figure(f"`{name}`", "**no timing case**")
    for name, slowest in sorted((usual | large).items(), key=lambda item: -item[1].cpu_s):
        growth = slowest.cpu_s / max(usual[name].cpu_s, 1e-6)
        more = f"; ten times the input: {slowest}" if name in large else ""
        if growth > TOO_MUCH_GROWTH and slowest.cpu_s > QUICK_S:
            more += f"; **grows {growth:.0f} times**"
        yield Figure(f"`{name}`", f"{usual[name]}{more}")


def _public_names() -> Iterator[str]:
    for package in PACKAGES:
        top = import_module(f"trialtree.analysis.{package}")
        exported = (getattr(top, name) for name in getattr(top, "__all__", ()))
        yield from map(_name, filter(inspect.isfunction, exported))
        for found in walk_packages(top.__path__, f"{top.__name__}."):
            for _, kind in inspect.getmembers(import_module(found.name), inspect.isclass):
                if kind.__module__ == found.name:
                    methods = inspect.getmembers(kind, inspect.isfunction)
                    yield from (_name(one) for name, one in methods if name.startswith("plot"))


def _name(function: Callable[..., object]) -> str:
    return f"{function.__module__.split('.')[2]}.{function.__qualname__}"


def _time(call: Call, warm: bool) -> Timing:
    def work() -> None:
        if isinstance(result := call(), Drawing):
            result.savefig(BytesIO(), format="svg")
        elif isinstance(result, Result):
            str(result)

    if not warm:
        work()  # Its imports, and loading compiled code.
    times = [timed(work)]
    if times[0].cpu_s < QUICK_S:
        times += [timed(work), timed(work)]
    return min(times, key=lambda timing: timing.cpu_s)


if __name__ == "__main__":
    report(run(sys.argv[1:] or CASES))
