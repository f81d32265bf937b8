import pyarrow as pa

from trialtree.app.export.stored_content import SEPARATOR
from trialtree.app.export.trials_table import POSITIONS_PER_RUN, StoredPart, trials_of
from trialtree.app.storage.database import to_json
from trialtree.experiments.shares import PARADIGM


def joined(names, *rows):
    """From (run, position, own columns..., content), as the database would join them."""
    texts = [
        (run * POSITIONS_PER_RUN + position, *own, to_json(content))
        for run, position, *own, content in rows
    ]
    columns = (SEPARATOR.join(map(str, column)) for column in zip(*texts, strict=True))
    return dict(zip(["key", *names, "content"], columns, strict=True))


def test_the_database_may_give_the_rows_in_any_order():
    runs = {"run_id": [7, 9], "condition": ["a", "b"], "version": [1, 2], "simulated": [0, 0]}
    trials = joined(
        ["phase", "stored_at_ms"],
        (9, 1, "consent", 30, {"rt_ms": 3}),
        (7, 1_000_000, "decision", 20, {"rt_ms": 2}),
        (7, 1, "consent", 10, {"rt_ms": 1}),
    )
    displays = joined(
        ["attempt"],
        (9, 1, 10, {"late": 1, "onset_ms": 10}),
        (9, 2, 10, {}),  # Cut short, and never answered.
        (9, 1, 2, {"late": 0, "onset_ms": 2}),
        (7, 1_000_000, 1, {}),
        (9, 1, 1, {}),
    )
    table = trials_of(StoredPart(pa.table(runs), trials, displays), PARADIGM)
    names = "run_id position condition phase stored_at_ms rt_ms onset_ms times_shown"
    assert [tuple(row.values()) for row in table.select(names.split()).to_pylist()] == [
        (7, 1, "a", "consent", 10, 1, None, None),
        (7, 1_000_000, "a", "decision", 20, 2, None, 1),
        (9, 1, "b", "consent", 30, 3, 2, 3),
    ]
