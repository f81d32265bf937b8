import math

import pytest

from trialtree.analysis.report import apa


@pytest.mark.parametrize(
    ("show", "value", "printed"),
    [
        (apa.decimal, 0.456, "0.46"),
        (apa.decimal, -1234.5, "−1,234.50"),
        (apa.decimal, -0.001, "0.00"),
        (apa.decimal, math.inf, "—"),
        (apa.proportion, 5 / 40, ".13"),
        (apa.proportion, 23 / 40, ".58"),
        (apa.proportion, -0.175, "−.18"),
        (apa.proportion, 0.999, "1.00"),
        (apa.p_value, 0.00099, "< .001"),
        (apa.p_value, 0.001, ".001"),
        (apa.p_value, 0.0314, ".031"),
        (apa.p_value, 1.0, "> .999"),
        (apa.p_value, math.nan, "—"),
        (apa.bayes_factor, 2.444, "2.44"),
        (apa.bayes_factor, 6.26e34, "6.26 × 10^34"),
        (apa.bayes_factor, 9.999e5, "1.00 × 10^6"),
        (apa.bayes_factor, 0.0054, "5.40 × 10^−3"),
        (apa.log_bayes_factor, 1000 * math.log(10) + math.log(2), "2.00 × 10^1,000"),
    ],
)
def test_numbers(show, value, printed):
    assert apa.plain(show(value)) == printed


@pytest.mark.parametrize(
    ("value", "draws", "printed"),
    [
        (1, 200, "> .995"),
        (199 / 200, 200, ".995"),
        (1 / 200, 200, ".005"),
        (0, 200, "< .005"),
        (0, 300, "< .004"),
        (1, 4000, "> .999"),
    ],
)
def test_a_share_of_draws_claims_no_more_than_they_show(value, draws, printed):
    assert apa.p_value(value, draws) == printed


def test_only_our_own_words_have_marks():
    assert apa.rich("*G*^2^ of {}", "*a* <b>") == "<i>G</i><sup>2</sup> of *a* &lt;b&gt;"
    assert apa.series(["<a>", "b", apa.rich("*c*")]) == "&lt;a&gt;, b, and <i>c</i>"
