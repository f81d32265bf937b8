"""Reading lme4-style formulas.

formulaic expands the operators. It only ever sees placeholders for the variables, so R's column
names (`my.var`, `class`) work and nothing in a formula is evaluated as Python.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from math import prod

import formulaic
from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Token

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import quoted

MAX_CHARACTERS = 10_000
MAX_OPERATORS = 400
MAX_PRODUCTS = 100_000

_NAME = r"(?:`[^`]+`|[^\W\d][\w.]*)"
_VARIABLE = re.compile(
    rf"(?P<function>factor|as\.factor|scale|log|sqrt)\(\s*(?P<argument>{_NAME})\s*\)"
    rf"|I\(\s*(?P<base>{_NAME})\s*\^\s*(?P<power>\d)\s*\)"
    rf"|(?P<unsupported>{_NAME})\s*\("
    rf"|(?P<column>{_NAME})"
)
_COUNTS = re.compile(rf"cbind\(\s*({_NAME})\s*,\s*({_NAME})\s*(?:-\s*\1\s*(?P<total>))?\)")
# An expression may hold brackets of its own, as in ((a + b)^2 | id).
_RANDOM = re.compile(r"(?:^|\+)\s*\(((?:[^()|]|\([^()|]*\))*)(\|\|?)([^()|]*)\)\s*(?=[+-]|$)")
_PLACEHOLDER = re.compile(r"v(\d+)")
_EXAMPLE = "y ~ a*b + (1 + a | id)"


@dataclass(frozen=True)
class Variable:
    label: str
    """As written, which is how lme4 names it."""
    column: str
    function: str = ""
    power: int = 1


Term = tuple[Variable, ...]


@dataclass(frozen=True)
class Terms:
    intercept: bool
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Response:
    column: str
    """The 0/1 outcome, or with `other` the count of successes."""
    other: str | None = None
    other_is_total: bool = False
    """Whether `other` counts trials rather than failures."""


@dataclass(frozen=True)
class Formula:
    text: str
    response: Response
    fixed: Terms
    random: tuple[Terms, ...]
    """Effects are correlated within each entry and independent between entries."""
    grouping: str | None

    @property
    def columns(self) -> list[str]:
        parts = (self.fixed, *self.random)
        predictors = [variable.column for part in parts for term in part.terms for variable in term]
        names = [self.response.column, self.response.other, *predictors, self.grouping]
        return [name for name in dict.fromkeys(names) if name is not None]


@lru_cache(maxsize=128)
def parse_formula(text: str) -> Formula:
    if len(text) > MAX_CHARACTERS or len(re.findall(r"[-+*:/^]", text)) > MAX_OPERATORS:
        raise InputError(
            f"The formula is too long: the limit is {MAX_CHARACTERS:,} characters and "
            f"{MAX_OPERATORS} operators."
        )
    left, tilde, right = text.partition("~")
    if not (tilde and left.strip() and right.strip()):
        raise InputError(f"A formula has an outcome, ~ and predictors, as in {_EXAMPLE}.")
    response = _parse_response(left.strip())
    right, variables = _with_placeholders(right.strip())
    bars = _RANDOM.findall(right)
    fixed = _RANDOM.sub("", right).strip()
    if "|" in fixed:
        raise InputError(f"Add each random term in brackets of its own, as in {_EXAMPLE}.")
    random: list[Terms] = []
    for expression, bar, _ in bars:
        block = _expand(expression, variables, text)
        if not (block.intercept or block.terms):
            raise InputError(f"A random term of {quoted(text)} has no effects before its bar.")
        random.extend([block] if bar == "|" else _uncorrelated(block))
    grouping = _grouping([grouping.strip() for *_, grouping in bars], variables)
    formula = Formula(text, response, _expand(fixed, variables, text), tuple(random), grouping)
    if any(variable.column == response.column for variable in variables):
        raise InputError(f"The outcome {quoted(response.column)} stands on both sides of the ~.")
    return formula


def without_columns(formula: Formula, columns: Collection[str]) -> str:
    """The formula, written out, less every term that uses one of these columns."""

    def written(part: Terms) -> str:
        kept = [term for term in part.terms if not any(v.column in columns for v in term)]
        terms = [":".join(variable.label for variable in term) for term in kept]
        return " + ".join([str(int(part.intercept)), *terms])

    blocks = [block for block in map(written, formula.random) if block != "0"]
    right = [written(formula.fixed), *(f"({block} | {formula.grouping})" for block in blocks)]
    return f"{formula.text.partition('~')[0]}~ {' + '.join(right)}"


def _parse_response(text: str) -> Response:
    if re.fullmatch(_NAME, text):
        return Response(text.strip("`"))
    if counts := _COUNTS.fullmatch(text):
        return Response(counts[1].strip("`"), counts[2].strip("`"), counts["total"] is not None)
    raise InputError(
        f"The outcome {quoted(text)} is not supported. Give a column, "
        "cbind(successes, failures) or cbind(successes, total - successes)."
    )


def _with_placeholders(text: str) -> tuple[str, list[Variable]]:
    variables: list[Variable] = []

    def placeholder(match: re.Match[str]) -> str:
        if match["unsupported"]:
            raise InputError(
                f"{match['unsupported']}(...) is not supported in a formula. These are: "
                "factor(x), scale(x), log(x), sqrt(x) and I(x^2), each of a single column."
            )
        column = (match["argument"] or match["base"] or match["column"]).strip("`")
        label = match["column"] or re.sub(r"\s+(?=(?:[^`]*`[^`]*`)*[^`]*$)", "", match[0])
        function = (match["function"] or "").removeprefix("as.")
        variable = Variable(label, column, function, int(match["power"] or 1))
        if variable not in variables:
            variables.append(variable)
        return f" v{variables.index(variable)} "  # A digit beside it is no part of it.

    text = _VARIABLE.sub(placeholder, text)
    if stray := re.search(r"[^v0-9\s()+\-*:/^|]", text):
        raise InputError(f"{quoted(stray[0])} is not supported in a formula.")
    return text, variables


def _expand(expression: str, variables: list[Variable], formula: str) -> Terms:
    """Terms in R's order: by degree, and within a term by first mention."""
    malformed = InputError(
        f"The formula {quoted(formula)} cannot be read: an operator or a bracket is missing or "
        f"out of place. An example: {_EXAMPLE}."
    )
    if re.search(r"([0-9]\s+|\)\s*)[0-9v]", expression):  # formulaic reads "a 0" as "a - 1".
        raise malformed
    if re.search(r"(\^|\*\*)(?!\s*[1-9](?![0-9]|\s*(\^|\*\*)))", expression):
        raise InputError(f"In {quoted(formula)}, ^ must be followed by one number from 1 to 9.")
    try:
        if _products(DefaultFormulaParser().get_ast(expression)) > MAX_PRODUCTS:
            raise InputError(f"The formula {quoted(formula)} expands to too many interactions.")
        expanded = formulaic.Formula(expression)
    except (FormulaicError, SyntaxError, TypeError) as error:  # TypeError: an empty term, in 0/a.
        raise malformed from error
    mentions = [f"v{index}" for index in _PLACEHOLDER.findall(expression)]
    terms = [[factor.expr for factor in term.factors] for term in expanded]
    intercept = ["1"] in terms
    terms = [term for term in terms if term != ["1"]]
    if not all(name in mentions for term in terms for name in term):
        raise malformed
    ordered = (sorted(term, key=mentions.index) for term in terms)
    return Terms(intercept, tuple(tuple(variables[int(v[1:])] for v in term) for term in ordered))


def _products(node: ASTNode | Token | None) -> int:
    """At most how many terms formulaic multiplies out, counted before it does so."""
    if not isinstance(node, ASTNode):
        return 1
    sizes = list(map(_products, node.args))
    match node.operator.symbol:
        case "^" | "**":
            size: int = sizes[0] ** int(str(node.args[1]))
        case "*" | ":":
            size = prod(sizes) + sum(sizes) * (node.operator.symbol == "*")
        case _:
            size = sum(sizes)
    return min(size, MAX_PRODUCTS + 1)


def _uncorrelated(block: Terms) -> list[Terms]:
    """As in lme4, (a + b || id) is (1 | id) + (0 + a | id) + (0 + b | id)."""
    slopes = [Terms(False, (term,)) for term in block.terms]
    return [Terms(True, ()), *slopes] if block.intercept else slopes


def _grouping(expressions: list[str], variables: list[Variable]) -> str | None:
    columns = []
    for expression in expressions:
        if "/" in expression:
            raise InputError(
                "Nested grouping factors, as in (1 | school/pupil), are not supported."
            )
        if not (match := _PLACEHOLDER.fullmatch(expression)):
            raise InputError(
                "After the bar stands one column. An interaction of grouping factors is not "
                "supported: combine them into one column."
            )
        columns.append(variables[int(match[1])].column)
    if len(set(columns)) > 1:
        raise InputError(
            "Crossed or nested grouping factors are not supported: the formula groups by "
            f"{' and '.join(dict.fromkeys(columns))}. Keep one; another can be a fixed factor."
        )
    return columns[0] if columns else None
