import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from trialtree.app.export.stored_content import SEPARATOR, content_columns
from trialtree.app.storage.database import to_json
from trialtree.experiments.columns import Column

COLUMNS = [
    Column(name, kind, "")
    for name, kind in {"text": "text", "label": "text", "n": "integer", "ms": "number"}.items()
]
LIKE_JSON = [*',":{}\\\n é', "null", '"n":1', "\\u002c"]
TEXTS = st.lists(st.sampled_from(LIKE_JSON), max_size=6).map("".join) | st.text()
VALUES = {
    "text": TEXTS,
    "label": TEXTS,
    "n": st.integers(-(2**63), 2**63 - 1),
    "ms": st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**53), 2**53),
}
ROWS = (
    st.fixed_dictionaries({}, optional={name: st.none() | VALUES[name] for name in VALUES})
    .flatmap(lambda row: st.permutations(list(row.items())))
    .map(dict)
)


def read(*rows):
    return pa.table(content_columns(SEPARATOR.join(map(to_json, rows)), COLUMNS)).to_pylist()


@given(st.lists(ROWS, min_size=1, max_size=6))
@example([{"text": "a,", "n": 1}, {"text": ","}, {}, {"label": "\\,"}, {"text": ',"n":2}'}])
@example([{"text": "last,"}])
@example([{"text": "null", "label": ":)"}, {"text": None, "ms": None}])
@example([{}])
def test_whatever_is_stored_is_read_back(rows):
    assert read(*rows) == [dict.fromkeys(VALUES) | row for row in rows]


@pytest.mark.parametrize(
    "row",
    [
        *({"other": 1}, {"other": None}, {"n": 1.5}, {"n": "1"}, {"ms": True}, {"text": 1}),
        *({"n": [1]}, {"text": ["a", "b"]}, {"text": {"n": 1}}, {"n": {}}, {"": 1}),
    ],
    ids=str,
)
def test_what_does_not_fit_the_columns_stops_the_export(row):
    with pytest.raises((ValueError, TypeError)):
        read({"n": 1}, row)
