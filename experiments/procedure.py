"""What every study has around its task: consent, questionnaires and debriefing."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from trialtree.experiments.pages import CONSENT, UNANSWERED, consent_page, page
from trialtree.experiments.plan import Block
from trialtree.experiments.questions import QUESTION, Question, questionnaire
from trialtree.experiments.screen import Screen
from trialtree.experiments.settings import Entry, FileName, Label, Markdown, Settings
from trialtree.experiments.texts import N_, Texts

if TYPE_CHECKING:
    from trialtree.experiments.paradigm import Paradigm

COMMON_SCREENS: dict[str, Screen[Any]] = {
    "page": UNANSWERED,
    "consent": CONSENT,
    "question": QUESTION,
}

# A change to these leaves the design as it was, so runs before and after it may be pooled.
OUTSIDE_THE_DESIGN = frozenset({"title", "welcome", "consent", "debriefing"})


class StudySettings(Settings):
    """The base of each paradigm's settings."""

    title: Label = N_("Online study")
    """The page title that participants see. It must not give the hypothesis away."""
    language: str = Field(default="en", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$", max_length=20)
    """The language of all shipped texts: en, de, ja, or another with a catalogue of your own."""
    catalogue: Annotated[FileName, Entry.CATALOGUE] = ""
    """A gettext .po file whose translations add to the shipped ones, or replace them."""
    welcome: Markdown = N_(
        "Thank you for your interest in this study. Please find a quiet place, and plan to "
        "complete it in one sitting."
    )
    """The first page, before a run exists. The study's own value is used, not a condition's."""
    consent: Markdown = Field(
        min_length=1,
        default=N_(
            "## Before you begin\n\n"
            "This is a scientific study of how people think and judge. You will see material on "
            "the screen and answer questions about it.\n\n"
            "- **Taking part is voluntary.** You can withdraw while the study runs, without giving "
            "a reason. Your answers are then deleted.\n"
            "- **We record** your answers, their timing, the size of your browser window, and "
            "whether the page was in view. Your IP address is not stored with them.\n"
            "- **If you came through a recruiting service,** your participant ID is kept apart "
            "from your answers and is used to credit you.\n"
            "- **Your answers are used for research** and may be published in a form that does "
            "not identify you.\n\n"
            "By agreeing, you confirm that you are at least 18 years old and wish to take part."
        ),
    )
    """Information and consent. Put in your contact details and what your ethics board approved."""
    questions_before: list[Question] = Field(default=[], max_length=200)
    """The questionnaire between consent and the task."""
    questions_after: list[Question] = Field(default=[], max_length=200)
    """The questionnaire between the task and the debriefing."""
    debriefing: Markdown = N_("## About this study\n\nThank you for taking part.")
    """What the study was about. People who withdraw after consenting see it too."""
    minimum_width_px: int = Field(default=0, ge=0, le=4000)
    """The narrowest browser window that may take part, in CSS pixels; 0 for any."""
    minimum_height_px: int = Field(default=0, ge=0, le=4000)
    """The lowest browser window that may take part, in CSS pixels; 0 for any."""
    full_screen: bool = False
    """Whether the study must be done in full screen."""

    @model_validator(mode="after")
    def _questions_have_their_own_names(self) -> Self:
        names = [question.name for question in self.questions_before + self.questions_after]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two questions are named {repeated[0]!r}")
        return self


def draw_plan[S: StudySettings](
    paradigm: Paradigm[S], settings: S, cell: str, seed: int, texts: Texts
) -> list[Block]:
    blocks = [
        consent_page(texts.html(settings.consent)),
        *questionnaire(settings.questions_before, texts),
        *paradigm.plan(settings, cell, Random(seed), texts),
        *questionnaire(settings.questions_after, texts),
        page(texts.html(settings.debriefing), phase="debriefing"),
    ]
    return [block for block in blocks if block.steps]
