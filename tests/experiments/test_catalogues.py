"""The shipped translations, and catalogues of one's own."""

import json
import re
from io import BytesIO

import pytest
from babel.messages.pofile import read_po, write_po

from support.participant import Participant
from support.plans import EVERY_CONDITION, Plan, public
from support.studies import add_study
from trialtree.experiments.catalogues import (
    catalogue_template,
    read_catalogue,
    shipped_catalogue,
    shipped_languages,
    shipped_texts,
)
from trialtree.experiments.source_memory import stimuli
from trialtree.experiments.texts import PLACEHOLDER, render_markdown

LANGUAGES = ["de", "ja"]


def strings(value):
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in ("type", "look", "picks")]
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value] if isinstance(value, str) and not value.startswith("task/") else []


def po(text, translation):
    return f"msgid {json.dumps(text)}\nmsgstr {json.dumps(translation)}\n".encode()


def test_shipped_languages():
    assert shipped_languages() == ["en", *LANGUAGES]


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_text_is_missing_or_unused(language):
    catalogue, texts = shipped_catalogue(language), shipped_texts()
    assert [text for text in texts if text not in catalogue] == []
    assert [text for text in catalogue if text not in texts] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_translations_keep_placeholders_and_markup(language):
    def markup(text):
        return sorted(re.findall(r"<(h\d|p|li|blockquote|strong)>", render_markdown(text)))

    for text, translation in shipped_catalogue(language).items():
        assert sorted(PLACEHOLDER.findall(translation)) == sorted(PLACEHOLDER.findall(text)), text
        filled = (PLACEHOLDER.sub("x", each) for each in (text, translation))
        assert markup(next(filled)) == markup(next(filled)), text


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "items",
    [stimuli.DESIRABLE + stimuli.UNDESIRABLE, stimuli.NAMES, [text for text, _ in stimuli.TRAITS]],
    ids=["behaviours", "names", "traits"],
)
def test_translated_stimuli_stay_distinct(language, items):
    assert len({shipped_catalogue(language)[item] for item in items}) == len(items)


@pytest.mark.parametrize("language", ["en", *LANGUAGES])
@pytest.mark.parametrize(("preset", "condition"), EVERY_CONDITION)
def test_every_screen_is_filled_in_and_translated(preset, condition, language):
    blocks = Plan(preset, condition, language=language).blocks
    shown = strings([public(block)[1:] for block in blocks])
    assert [text for text in shown if re.search(r"[{}*#]", text)] == []
    if language == "ja":
        words = (re.findall("[A-Za-z]{3,}", re.sub("<.*?>", "", text)) for text in shown)
        assert [found for found in words if found] == []


def test_the_study_not_the_browser_decides_the_language(lab, client):
    add_study(lab, "selection", settings={"language": "de-AT"})
    client.environ_base["HTTP_ACCEPT_LANGUAGE"] = "ja"
    participant = Participant(client).play()
    assert participant.replies[0]["frame"]["texts"]["continue"] == "Weiter"
    assert "Vielen Dank" in participant.view["end"]["html"]


def test_the_template_has_every_text_and_can_be_filled_in():
    template = read_po(BytesIO(catalogue_template()))
    assert {message.id: message.string for message in template if message.id} == dict.fromkeys(
        shipped_texts(), ""
    )
    template["Pig"].string = "Cochon à vélo"
    file = BytesIO()
    write_po(file, template)
    assert read_catalogue(file.getvalue()) == {"Pig": "Cochon à vélo"}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (catalogue_template(), "no finished translation"),
        (b"#, fuzzy\n" + po("Pig", "Cochon"), "no finished translation"),
        (b"text,translation\nPig,Cochon\n", "not a gettext .po file"),
        (b'msgid "Pig"\nmsgstr "\xe9"\n', "save it as UTF-8"),
        (po("{trials} trades", "Des essais"), "{trials} must be in both"),
        (po("Trades", "{essais}"), "{essais} must be in both"),
    ],
    ids=["empty", "fuzzy", "csv", "not UTF-8", "lost", "added"],
)
def test_unusable_catalogues(content, reason):
    with pytest.raises(ValueError, match=re.escape(reason)):
        read_catalogue(content)
