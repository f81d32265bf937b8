import csv
import hashlib
import json
import re
import tomllib
from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook
from sqlalchemy import update

from support.command import run
from support.participant import Participant
from support.studies import add_study, change_study
from trialtree.analysis.errors import InputError
from trialtree.analysis.exports import analysed_trials, read_export_table, read_manifest
from trialtree.app.export import folder as folder_module
from trialtree.app.export import trials_table
from trialtree.app.export.apart import export_apart
from trialtree.app.export.delivery import export_table
from trialtree.app.export.request import ExportRequest
from trialtree.app.storage.schema import runs
from trialtree.app.studies.study_file import read_study_file

KEEP_EVERYONE = {"exclude_if_seen_before": False}
TYPED = [
    *("Größe", "日本語", "🙂", 'say "hi", then', "two\nlines", "NA", "007", "-10", "+3.5"),
    *("a,", ',"b":1}'),
    *("=1+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1", "'quoted'", "<r><t>x</t></r>"),
]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def export(out, *options):
    result = run("export", "study", out, *options)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def raw_rows(out, table):
    with (out / "data" / f"study-study_description-{table}_data.csv").open(
        encoding="utf-8", newline=""
    ) as file:
        return list(csv.DictReader(file))


def exclude(lab, participant):
    run_id = participant.run.id
    with lab.database.write() as connection:
        connection.execute(update(runs).filter_by(id=run_id).values(exclusion_reason="test"))


@pytest.mark.parametrize("participants", [0, 3])
@pytest.mark.parametrize(
    ("preset", "own_table"),
    [("selection", "qods"), ("shares", "choices"), ("source-memory", "mpt")],
)
def test_the_folder_follows_psych_ds(lab, client, out, preset, own_table, participants):
    add_study(lab, preset)
    for seed in range(participants):
        Participant(client, seed=seed).play()
    export(out)
    description = json.loads((out / "dataset_description.json").read_bytes())
    assert (description["@context"], description["@type"]) == ("https://schema.org/", "Dataset")
    manifest, columns = read_manifest(out), set()
    assert list(manifest["tables"]) == ["runs", "trials", own_table]
    for table in manifest["tables"].values():
        name = r"data/([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv"
        assert re.fullmatch(name, table["file"])
        with (out / table["file"]).open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        assert len(set(header)) == len(header)
        assert [len(row) for row in rows] == [len(header)] * table["rows"]
        columns |= set(header)
    described = {v["name"] for v in description["variableMeasured"] if v["description"]}
    assert described == columns
    for name, digest in manifest["sha256"].items():
        assert hashlib.sha256((out / name).read_bytes()).hexdigest() == digest
    assert tomllib.loads((out / "materials/version-1.toml").read_text("utf-8"))["name"] == preset


def test_no_file_holds_a_completion_code_or_credit_token(lab, out):
    finished = {"code": "SECRET1", "redirect": "https://sona.example/?credit_token=SECRET2"}
    recruitment = {"source": "sona", "finished": finished, "declined": {"code": "SECRET3"}}
    study = add_study(lab, "selection", recruitment=recruitment)
    export(out)
    assert not [path for path in out.rglob("*.*") if b"SECRET" in path.read_bytes()]
    file = out / "materials/version-1.toml"
    assert "SONA" in file.read_text("utf-8").splitlines()[0]
    assert read_study_file(file).definition.settings == study.definition.settings


def test_every_stored_value_is_exported_however_the_parts_fall(lab, client, out, monkeypatch):
    monkeypatch.setattr(trials_table, "TRIALS_PER_PART", 150)
    add_study(lab, "shares")
    people = [Participant(client, seed=seed).play() for seed in range(3)]
    people.append(Participant(client).play(until="trade"))
    export(out)
    stored = [{"run_id": p.run.id, **row} for p in people for row in p.trials()]
    exported = read_export_table(out, "trials").to_dict("records")
    for row, found in zip(stored, exported, strict=True):
        given = {name: value for name, value in row.items() if value not in (None, "")}
        assert found.items() >= given.items()
    assert set(read_export_table(out, "choices")["run_id"]) == {p.run.id for p in people[:3]}


def test_a_table_alone_is_the_one_in_the_folder(lab, out, tmp_path_factory):
    add_study(lab, "shares")
    run("simulate", "study", "--participants", 2)
    export(out, "--simulated")
    request = ExportRequest("study", "test", simulated=True)
    for name, table in read_manifest(out)["tables"].items():
        alone = export_table(lab, request, name, tmp_path_factory.mktemp(name))
        assert table["rows"] and alone.read_bytes() == (out / table["file"]).read_bytes()


def test_free_text_stays_text(lab, client, out):
    questions = [{"name": f"q{i}", "prompt": "?", "type": "text"} for i in range(len(TYPED))]
    add_study(lab, "selection", settings={"questions_before": questions})
    participant = Participant(client).play(until="question")
    for text in TYPED:
        participant.answer({"text": text})
    export(out)
    assert read_export_table(out, "trials")["text"].tolist()[1:] == TYPED
    written = [row["text"] for row in raw_rows(out, "trials")[1:]]
    assert written == [*TYPED[:11], *(f"'{text}" for text in TYPED[11:-1]), TYPED[-1]]
    export(out.with_suffix(".xlsx"))
    book = CalamineWorkbook.from_path(out.with_suffix(".xlsx"))
    header, _, *rows = book.get_sheet_by_name("trials", load_merged_cells=False).to_python()
    assert [row[header.index("text")] for row in rows] == TYPED
    assert rows[0][header.index("rt_ms")] == 500
    with ZipFile(out.with_suffix(".xlsx")) as workbook:
        assert not any(b"<f>" in workbook.read(name) for name in workbook.namelist())


def test_displays_join_their_trials_and_a_second_showing_is_flagged(lab, client, out):
    add_study(lab, "shares-predetermined")
    participant = Participant(client).play(until="market")
    first = participant.view["position"]
    participant.answer(displays=[{"position": first, "attempt": 1, "parts": {"option_ms": 650.1}}])
    participant.resume()
    again = {"position": first + 1, "attempt": 2, "parts": {"option_ms": 666.7}, "late": True}
    participant.answer(displays=[again])
    participant.answer()
    export(out)
    learning = [row for row in raw_rows(out, "trials") if row["phase"] == "learning"]
    assert [(row["option_ms"], row["late"], row["times_shown"]) for row in learning] == [
        ("650.1", "0", "1"),
        ("666.7", "1", "2"),
        ("", "", ""),
    ]


def test_frequency_tables_leave_out_excluded_and_unfinished_runs_and_say_so(lab, client, out):
    add_study(lab, "source-memory")
    kept, excluded = Participant(client).play(), Participant(client).play()
    Participant(client).play(until="sequence")
    exclude(lab, excluded)
    assert "hold 1 of 3 runs; they leave out 1 excluded and 1 unfinished" in export(out)
    assert read_export_table(out, "mpt")["run_id"].tolist() == [kept.run.id]
    assert set(analysed_trials(out)["run_id"]) == {kept.run.id}
    assert read_export_table(out, "trials")["run_id"].nunique() == 3


def test_an_export_with_nothing_to_analyse_says_so(lab, client, out):
    add_study(lab, "selection")
    Participant(client).play(until="cards")
    export(out)
    with pytest.raises(InputError, match="no finished run"):
        analysed_trials(out)


def test_designs_are_not_pooled_but_a_reworded_consent_is(lab, client, out, tmp_path):
    add_study(lab, "selection", only="low-high", settings=KEEP_EVERYONE)
    for settings in ({}, {"consent": "Agree?"}, {"rule": "A new rule."}):
        change_study(lab, settings=settings)
        Participant(client).play()
    assert "separate conditions: low-high (v1), low-high (v3)" in export(out)
    qods = read_export_table(out, "qods").query("task == 'story' and subgroup == 'all'")
    assert dict(zip(qods["condition"], qods["n"], strict=True)) == {
        "low-high (v1)": 2,
        "low-high (v3)": 1,
    }
    export(tmp_path / "third", "--version", 3)
    assert read_export_table(tmp_path / "third", "runs")["condition"].tolist() == ["low-high"]


def test_filters_and_simulated_runs(lab, client, out, tmp_path):
    add_study(lab, "shares")
    finished, active = Participant(client).play(), Participant(client).play(until="market")
    run("simulate", "study", "--participants", 3)
    cases = {
        (): [finished.run.id, active.run.id],
        ("--status", "active"): [active.run.id],
        ("--condition", finished.run.condition): [finished.run.id],
        ("--simulated",): [3, 4, 5],
    }
    for number, (options, run_ids) in enumerate(cases.items()):
        export(tmp_path / str(number), *options)
        for table in ("runs", "trials"):
            found = read_export_table(tmp_path / str(number), table)
            assert found["run_id"].unique().tolist() == run_ids
            assert set(found["simulated"]) == {int("--simulated" in options)}


def test_recruiter_ids_are_left_out_unless_asked_for(lab, client, out):
    add_study(lab, "selection", recruitment={"source": "prolific", "finished": {"code": "C"}})
    Participant(client, query={"PROLIFIC_PID": "00123abc"}).play()
    export(out)
    assert not any(b"00123abc" in path.read_bytes() for path in out.rglob("*") if path.is_file())
    export(out, "--recruiter-ids")
    assert read_export_table(out, "ids")["recruiter_id"].tolist() == ["00123abc"]


def test_a_failure_half_way_leaves_nothing(lab, client, out, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    add_study(lab, "selection")
    Participant(client).play()
    monkeypatch.setattr(folder_module, "write_metadata", full_disk)
    result = run("export", "study", out)
    assert result.exit_code == 2 and "No space left" in result.stderr
    assert {path.name for path in out.parent.iterdir()} <= {"data"}


def test_a_cut_file_does_not_pass_as_whole(lab, client, out):
    add_study(lab, "selection")
    Participant(client).play()
    export(out)
    path = out / read_manifest(out)["tables"]["trials"]["file"]
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match="cut short or changed"):
        read_export_table(out, "trials")


def test_only_an_untouched_export_of_the_same_runs_is_replaced(lab, client, out):
    add_study(lab, "selection")
    export(out)
    Participant(client).play()
    export(out)
    assert len(read_export_table(out, "runs")) == 1
    assert "holds the real runs" in run("export", "study", out, "--simulated").stderr
    (out / "analysis" / "mine.R").write_text("x <- 1")
    assert "mine.R is not as it was exported" in run("export", "study", out).stderr
    assert (out / "analysis" / "mine.R").exists()


def test_the_zip_made_for_the_server_holds_the_folder(lab, client, out):
    add_study(lab, "source-memory")
    Participant(client).play()
    export_apart(lab, ExportRequest("study", "test"), out.with_suffix(".zip"))
    with ZipFile(out.with_suffix(".zip")) as archive:
        archive.extractall(out)
    assert len(read_export_table(out, "mpt")) == 1
    assert "data/study-study_description-mpt_data.csv" in (out / "analysis/load.R").read_text()
    assert list((out / "analysis").glob("*.mdt"))
