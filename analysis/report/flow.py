"""The participant flow: who started, who finished, who was left out and why."""

from collections.abc import Iterator

import pandas as pd

from trialtree.analysis.exports import is_analysed
from trialtree.analysis.report import apa
from trialtree.analysis.report.parts import Caution, Part
from trialtree.analysis.report.tables import CONDITION, N, Table, number, text, under

FEW_RUNS = 10
_UNFINISHED = {
    "declined": "Declined",
    "screened_out": "Screened out",
    "withdrawn": "Withdrew",
    "abandoned": "Abandoned",
    "active": "Under way",
}
_FLAGS = {
    "failed_checks": "failed checks",
    "too_fast": "finishing too fast",
    "same_answer": "a long series of identical answers",
    "hidden": "hiding the page",
    "reloads": "reloading",
    "missed_frames": "missed frames",
    "automation": "signs of automation",
}


def participant_flow(runs: pd.DataFrame, conditions: list[str]) -> Iterator[Part]:
    """`runs` is an export's table, and `conditions` gives the order of its labels."""
    if runs.empty:
        yield "Nobody has started the study yet."
        return
    analysed, finished = is_analysed(runs), runs["status"] == "finished"
    stages = {
        "started": True,
        **{status: runs["status"] == status for status in _UNFINISHED},
        "finished": finished,
        "excluded": finished & ~analysed,
        "analysed": analysed,
    }
    counts = pd.DataFrame(stages).groupby(runs["condition"]).sum().reindex(conditions, fill_value=0)
    total = counts.sum()
    if total["analysed"] > 0 and counts["analysed"].min() < FEW_RUNS:
        few = counts.loc[counts["analysed"] < FEW_RUNS, "analysed"]
        yield Caution(
            apa.rich(
                "Fewer than {} participants could be analysed in {}. Estimates from so few are "
                "unstable, and their tests and intervals are unreliable.",
                FEW_RUNS,
                apa.series(apa.rich("{} (*n* = {})", name, n) for name, n in few.items()),
            )
        )
    yield " ".join([_summary(total), *_circumstances(runs[analysed])])
    table = counts.reset_index(names="condition")
    if len(table) > 1:
        table.loc[len(table)] = ["Total", *total]
    yield Table(
        "Participant Flow by Condition",
        table,
        [
            CONDITION,
            number("Started", "started", apa.whole),
            *under("Did not finish", *(number(h, k, apa.whole) for k, h in _UNFINISHED.items())),
            *(number(k.capitalize(), k, apa.whole) for k in ("finished", "excluded", "analysed")),
        ],
        ["Excluded counts only those who finished. Every analysis uses the last column’s runs."],
    )
    if not analysed.all():
        yield _reasons(runs[~analysed])


def _summary(total: pd.Series[int]) -> str:
    started, finished, excluded = (int(total[key]) for key in ("started", "finished", "excluded"))
    return (
        f"Of {apa.counted(started, 'participant')} who started, {finished:,} finished "
        f"({finished / started:.0%}). Of those, {f'{excluded:,}' if excluded else 'none'} "
        f"{'was' if excluded < 2 else 'were'} excluded, "
        f"leaving {total['analysed']:,} for analysis."
    )


def _circumstances(analysed: pd.DataFrame) -> Iterator[str]:
    if (minutes := analysed["duration_s"].dropna() / 60).size:
        days = analysed["started_at"].str[:10]
        first, last = days.min(), days.max()
        when = f"on {first}" if first == last else f"between {first} and {last}"
        yield f"They took part {when} (UTC), for a median of {minutes.median():.1f} min."
    flags = analysed["flags"].dropna().str.split("|").explode().value_counts()
    if len(flags):
        raised = (f"{n:,} for {_FLAGS.get(str(flag), flag)}" for flag, n in flags.items())
        yield f"Runs that were flagged but kept: {', '.join(raised)}."


def _reasons(left_out: pd.DataFrame) -> Table:
    outcome = left_out["status"].map(_UNFINISHED).fillna("Excluded")
    where = "last seen in the phase “" + left_out["last_phase"].astype("string") + "”"
    where = where.where(left_out["status"] != "declined", "did not consent")
    reasons = left_out[["condition"]].assign(
        outcome=outcome, reason=left_out["exclusion_reason"].fillna(where).fillna("not recorded")
    )
    return Table(
        "Why Runs Were Left Out",
        reasons.groupby(["outcome", "reason", "condition"]).size().reset_index(name="n"),
        [text("Outcome", "outcome"), text("Reason", "reason"), CONDITION, N],
    )
