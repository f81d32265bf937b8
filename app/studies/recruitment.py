"""Where participants come from, and where each way of ending sends them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from pydantic import Field, model_validator

from trialtree.experiments.endings import Ending
from trialtree.experiments.settings import Settings

PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="
# A placeholder that arrives unreplaced, such as {{%PROLIFIC_PID%}}, does not match.
ID_SHAPE = r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,99}"


@dataclass(frozen=True)
class Recruiter:
    title: str
    id_parameter: str = ""
    other_parameters: tuple[str, ...] = ()
    link_query: str = ""
    """What the researcher pastes after the study's address."""
    id_shape: str = ID_SHAPE

    def identify(self, query: Mapping[str, str]) -> str | None:
        """The person's id; empty on an open link; None if the link lacks a usable one."""
        if not self.id_parameter:
            return ""
        given = query.get(self.id_parameter, "").strip()
        return given if re.fullmatch(self.id_shape, given) else None

    def details(self, query: Mapping[str, str]) -> dict[str, str]:
        given = {name: query.get(name, "") for name in self.other_parameters}
        return {name: value for name, value in given.items() if re.fullmatch(ID_SHAPE, value)}


RECRUITERS = {
    "open": Recruiter("Open link"),
    "single_use": Recruiter("Single-use links", "key"),
    "prolific": Recruiter(
        "Prolific",
        "PROLIFIC_PID",
        ("STUDY_ID", "SESSION_ID"),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    ),
    "sona": Recruiter("SONA", "id", (), "?id=%SURVEY_CODE%", id_shape=r"[0-9]{1,12}"),
    # Connect appends its parameters by itself.
    "cloudresearch": Recruiter(
        "CloudResearch Connect", "participantId", ("assignmentId", "projectId")
    ),
}


class Exit(Settings):
    code: str = Field(default="", pattern=r"^[A-Za-z0-9_-]*$", max_length=100)
    """The code shown at the end. On Prolific it also gives the way back."""
    redirect: str = Field(default="", pattern=r"^(https?://[^\s/\[\]]+[!-~]*)?$", max_length=2000)
    """The address to send the person to; {id} stands for their id. For SONA, paste the
    client-side completion URL as it is."""


class Recruitment(Settings):
    source: Literal["open", "single_use", "prolific", "sona", "cloudresearch"] = "open"
    """Who may enter: anyone with the link, holders of single-use links, or a recruiter's people."""
    idle_minutes: int = Field(default=30, ge=1, le=10_080)
    """After this long without an answer a run counts as abandoned and frees its place. It can
    still be finished."""
    finished: Exit = Exit()
    """For those who finish. Without a code or an address, each gets a code of their own."""
    declined: Exit = Exit()
    """For those who do not consent."""
    screened_out: Exit = Exit()
    """For those who fail a screening question or a comprehension check."""
    withdrawn: Exit = Exit()
    """For those who withdraw."""

    @model_validator(mode="after")
    def _finishers_get_credit(self) -> Self:
        if self.source == "sona" and not self.finished.redirect:
            raise ValueError("SONA needs its completion URL as the address for those who finish")
        if self.source in ("prolific", "cloudresearch") and self.finished == Exit():
            raise ValueError(
                f"{self.recruiter.title} needs its completion code or address for those who finish"
            )
        return self

    @property
    def recruiter(self) -> Recruiter:
        return RECRUITERS[self.source]

    def without_exits(self) -> Recruitment:
        """With no code or address. A recruiter needs one, so it gives way to the open link."""
        if self.source == "single_use":
            return Recruitment(source=self.source, idle_minutes=self.idle_minutes)
        return Recruitment(idle_minutes=self.idle_minutes)

    def exit_for(self, ending: Ending, recruiter_id: str, run_code: str) -> tuple[str, str]:
        """The code to show and the address to go to; either may be empty."""
        way: Exit = getattr(self, ending)
        if way == Exit():
            return (run_code if ending == "finished" else ""), ""
        if self.source == "prolific" and not way.redirect:
            return way.code, PROLIFIC_EXIT + way.code
        if not recruiter_id and (self.source == "sona" or "{id}" in way.redirect):
            return way.code, ""
        address = way.redirect.replace("{id}", quote(recruiter_id, safe=""))
        if self.source == "sona" and address:
            parts = urlsplit(address)
            query = dict(parse_qsl(parts.query)) | {"survey_code": recruiter_id}
            address = parts._replace(query=urlencode(query)).geturl()
        return way.code, address
