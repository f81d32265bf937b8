"""Each command as a whole, start-up included, on a usual study and on one ten times as large.

They are listed slowest first. A command that has no case here or in ELSEWHERE is reported.
"""

import shlex
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import click
from measure import Figure, Timing, report, timed
from servers import trialtree
from simulated_studies import FILES, SIZES, STUDIES, simulated_studies

from trialtree.analysis.mpt import read_model
from trialtree.app.cli import main
from trialtree.app.studies.definition import define, preset_content, presets
from trialtree.app.studies.study_file import write_study_file

ELSEWHERE = {"serve": "starting", "report": "reporting", "simulate": "simulating"}
# The sampler has a benchmark of its own. These show what the command adds to it.
SHORT = "--chains 2 --warmup 20 --max-draws 20"
AT_ONE_SIZE = (
    "presets",
    "study new shares --slug other",
    "study edit other other.toml",
    "study status other open",
    "study dump memory",
    *("account add ada", "account reset ada", "account list"),
    "qods predict 0.2 0.25",
    "contingency predict 27 9 9 3 --model marginal",
    "contingency cell 21 49",
    "mpt builtin crossed-source",
    "mpt eqn MODEL",
    "mpt check MODEL",
    "mpt draw MODEL --plot trees.svg",
    "mpt simulate MODEL --values VALUES --trials 12 --participants 1200 --sd 0.5",
    "mpt power MODEL --test gp_town=0.5 --values VALUES --trials 12",
    *(f"power {preset}" for preset in presets()),
    f"mpt hierarchical MODEL MPT {SHORT}",
    f"mpt validate MODEL MPT --covariate trait_x_minus_y {SHORT}",
)
AT_BOTH_SIZES = (
    "study list",
    *(f"export {slug} {slug}-again --simulated" for slug in STUDIES),
    "export market market.zip --simulated",
    "export market market.xlsx --simulated",
    "backup lab.backup",
    "restore lab.backup --data restored",
    *(f"qods {name} QODS" for name in ("fit", "calibrate", "compare", "cards", "independence")),
    "qods study cards",
    *(f"contingency {name} market" for name in ("describe", "fit", "regress")),
    "contingency fit memory",
    "mpt fit MODEL MPT",
    "mpt fit MODEL MPT --individual",
    "mpt fit MODEL MPT --bootstrap 1000",
    "mpt compare MODEL MPT --test gp_town=gn_town",
    "mpt select MODEL MPT --variant gp_town=gn_town",
    "mpt heterogeneity MODEL MPT",
    "mpt mdt MODEL MPT",
    "glmm market",
    "glmm market --describe",
    "glmm CHOICES 'chose_x1 ~ sampling*context + (1 | id)'",
    "anova market",
    "anova memory",
)


def run() -> Iterator[Figure]:
    for name in _without_a_case():
        yield Figure(f"`{name}`", "**no timing case**")
    usual = _time_all(SIZES[0], [*AT_BOTH_SIZES, *AT_ONE_SIZE])
    large = _time_all(SIZES[1], list(AT_BOTH_SIZES))
    for command, slowest in sorted((usual | large).items(), key=lambda item: -item[1].cpu_s):
        more = f"; ten times the people: {slowest}" if command in large else ""
        yield Figure(f"`{command}`".replace("|", r"\|"), f"{usual[command]}{more}")


def _without_a_case() -> Iterator[str]:
    cases = [f"{case} " for case in (*AT_BOTH_SIZES, *AT_ONE_SIZE, *ELSEWHERE)]
    context = click.Context(main.trialtree)
    for name in main.trialtree.list_commands(context):
        below = getattr(main.trialtree.get_command(context, name), "commands", None)
        for command in [f"{name} {part}" for part in below] if below else [name]:
            if not any(case.startswith(f"{command} ") for case in cases):
                yield command


def _time_all(participants: int, commands: list[str]) -> dict[str, Timing]:
    studies = simulated_studies(participants)
    with TemporaryDirectory() as scratch, chdir(copytree(studies, scratch, dirs_exist_ok=True)):
        other = write_study_file(define(preset_content("shares-by-context")))
        Path("other.toml").write_text(other, encoding="utf-8")
        values = ",".join(f"{name}=0.6" for name in read_model(FILES["MODEL"]).parameters)
        words = FILES | {"VALUES": values}
        return {
            command: _time([words.get(word, word) for word in shlex.split(command)])
            for command in commands
        }


def _time(arguments: list[str]) -> Timing:
    return timed(lambda: trialtree(Path("data"), *arguments))


if __name__ == "__main__":
    report(run())
