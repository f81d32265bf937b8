import contextlib

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from trialtree.analysis.errors import InputError
from trialtree.analysis.glmm.formula import parse_formula

PARTS = [*"ab+-*:/^()|012 .`٣", "||", "**", "(1|id)", "I(a^2)", "factor(a)", "v9", "a+b"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=10).map("".join))
@example("`+`٣")
@example("`a`1")
@example("0^00")
@example("0^9a")
@example("1**(-2)")
@example("(a-a)/b")
def test_any_formula_is_refused_or_names_only_its_own_columns(right):
    with contextlib.suppress(InputError):
        assert all(column in f"y~{right}" for column in parse_formula(f"y~{right}").columns)


def test_a_digit_after_a_name_does_not_make_it_another_column():
    with pytest.raises(InputError, match="cannot be read"):
        parse_formula("y ~ " + " + ".join("abcdefghijk") + " + `b`0")


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("*".join(f"x{n}" for n in range(22)), "too many interactions"),
        ("(a + b + c + d + e)^9", "too many interactions"),
        ("a^999999999", "from 1 to 9"),
        ("+".join(f"x{n}" for n in range(402)), "400 operators"),
        ("x" * 10_001, "10,000 characters"),
    ],
    ids=lambda text: text[:12],
)
def test_a_formula_past_a_limit_is_refused(right, message):
    with pytest.raises(InputError, match=message):
        parse_formula(f"y ~ {right}")


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("*".join("abcdefgh"), 255),
        ("(a+b+c+d+e)^5", 31),
        ("+".join(f"x{n}" for n in range(401)), 401),
    ],
    ids=["product", "power", "sum"],
)
def test_the_largest_models_are_within_the_limits(right, terms):
    assert len(parse_formula(f"y ~ {right}").fixed.terms) == terms
