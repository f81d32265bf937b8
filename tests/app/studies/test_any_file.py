"""Whatever a study file or a catalogue holds, it is read or refused with a message."""

import contextlib
import datetime

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from trialtree.analysis.errors import InputError
from trialtree.app.studies.declarations import set_at
from trialtree.app.studies.definition import define, preset_content
from trialtree.app.studies.differences import leaves
from trialtree.app.studies.study_file import read_study_upload, write_study_file
from trialtree.app.studies.study_folder import write_zip
from trialtree.app.studies.uploads import catalogue_upload
from trialtree.experiments.catalogues import read_catalogue

VALUES = [
    *(0, -1, 10**400, 1.5, float("nan"), True, datetime.date(2020, 1, 1)),
    *("", "x", "{x}", "![a](b)", "1e999999", "a.csv", [], [1], [{}], [[]], {}, {"a": 1}),
]
ZIP = write_zip({"s.toml": b'paradigm = "shares"\nname = "a"\nconditions = [{name = "a"}]'})
CATALOGUE = '# A note\nmsgid "Pig"\nmsgstr "Cochon à vélo"\n'
PO_PARTS = [
    *("msgid ", "msgstr ", "msgid_plural ", "msgstr[0] ", "msgstr[x] ", "msgctxt ", "#~ ", "#: a:"),
    *('"a"', '"', "\n", "\\", "{a}", 'msgid ""\nmsgstr "', "Language: ", "hex", CATALOGUE),
    *("Content-Type: text/plain; charset=", "Plural-Forms: nplurals=", "PO-Revision-Date: "),
]


@pytest.mark.parametrize("preset", ["selection", "shares", "source-memory"])
@given(data=st.data())
@settings(max_examples=25)
def test_a_study_with_any_value_anywhere_is_refused_or_can_be_written_again(preset, data):
    content = define(preset_content(preset)).model_dump(mode="json")
    place = data.draw(st.sampled_from([place for place, _ in leaves(content)]))
    set_at(content, place, data.draw(st.sampled_from(VALUES)))
    try:
        definition = read_study_upload(tomli_w.dumps(content).encode(), "s.toml").definition
    except InputError as error:
        assert str(error).startswith("s.toml: ")
    else:
        again = read_study_upload(write_study_file(definition).encode(), "s.toml").definition
        assert again.model_dump() == definition.model_dump()


@given(st.integers(0, len(ZIP) - 1), st.binary(max_size=3))
def test_a_damaged_zip_is_refused_or_holds_the_same_study(position, junk):
    with contextlib.suppress(InputError):
        file = read_study_upload(ZIP[:position] + junk + ZIP[position + 1 :], "s.zip")
        assert file.definition.name == "a"


@given(st.lists(st.sampled_from(PO_PARTS), max_size=12).map("".join))
@settings(max_examples=200)
def test_any_catalogue_is_refused_or_has_a_translation(text):
    with contextlib.suppress(InputError):
        assert read_catalogue(catalogue_upload(text.encode(), "a.po").content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_catalogue_as_editors_save_it(encoding, line_end):
    content = CATALOGUE.replace("\n", line_end).encode(encoding)
    assert read_catalogue(content) == {"Pig": "Cochon à vélo"}
