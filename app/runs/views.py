"""All that the browser is told about a run. Nothing else of a plan leaves the server."""

from decimal import Decimal

import orjson
from sqlalchemy import select

from trialtree.app.runs.stored_run import StoredRun
from trialtree.app.storage.schema import identities, payments
from trialtree.experiments.endings import BONUS_TEXT, ENDING_TEXTS, POINTS_TEXT, Ending
from trialtree.experiments.interface_texts import INTERFACE_TEXTS
from trialtree.experiments.plan import Json
from trialtree.experiments.procedure import StudySettings
from trialtree.experiments.texts import Texts


def frame(
    settings: StudySettings, texts: Texts, time_scale: float = 1, preview: bool = False
) -> Json:
    return {
        "language": settings.language,
        "title": texts.plain(settings.title),
        "texts": {key: texts.plain(text) for key, text in INTERFACE_TEXTS.items()},
        "minimum_width_px": settings.minimum_width_px,
        "minimum_height_px": settings.minimum_height_px,
        "full_screen": settings.full_screen,
        "time_scale": time_scale,
        "preview": preview,
    }


def current_view(run: StoredRun) -> Json:
    progress = run.progress
    if progress.status != "active":
        return {"position": progress.position, "end": _end(run, progress.status)}
    return block_view(run, progress.position, progress.block, slice(progress.step, None))


def block_view(run: StoredRun, position: int, number: int, steps: slice) -> Json:
    steps_before, block = run.located_block(number)
    state = run.progress.state if number == run.progress.block else run.progress.previous_state
    return {
        "position": position,
        "progress": [steps_before + steps.start, run.row["step_count"]],
        "block": {
            "screen": block.screen,
            "shared": block.shared,
            "state": orjson.loads(state or "{}"),
            "pictures": block.pictures,
            "steps": [step["show"] for step in block.steps[steps]],
        },
    }


def _end(run: StoredRun, ending: Ending) -> Json:
    texts = run.version.texts(run.settings)
    parts = [texts.html(ENDING_TEXTS[ending])]
    if ending == "finished" and run.progress.points is not None:
        parts.append(texts.html(POINTS_TEXT, points=run.progress.points))
    owed = run.connection.execute(select(payments).where(payments.c.run_id == run.id)).first()
    if owed:
        bonus = f"{Decimal(owed.amount):,} {owed.currency}"
        parts.append(texts.html(BONUS_TEXT, bonus=bonus))
    # Someone who leaves after consenting may have been deceived, and is owed the truth too.
    if ending == "withdrawn" and run.progress.block > 0:
        parts.append(texts.html(run.settings.debriefing))
    person = run.connection.scalar(
        select(identities.c.recruiter_id).where(identities.c.run_id == run.id)
    )
    recruitment = run.version.definition.recruitment
    code, redirect = recruitment.exit_for(ending, person or "", run.row["code"])
    if run.row["kind"] != "real":  # Viewers can preview, and may not know what claims pay.
        code, redirect = code and "PREVIEW", ""
    return {
        "ending": ending,
        "html": "\n".join(parts),
        "code": code,
        "redirect": redirect,
    }
