"""The tree diagram. Branches that begin with the same factors share their first steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from trialtree.analysis.errors import InputError
from trialtree.analysis.figures import COLOURS, new_figure
from trialtree.analysis.mpt.identifiability import check_trees
from trialtree.analysis.mpt.model import Model

_MOST_BRANCHES = 600
_LINE_INCHES = 0.24
_CHARACTER_INCHES = 0.075


@dataclass
class _Node:
    steps: dict[str, _Node] = field(default_factory=dict)
    categories: list[str] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return max((node.depth + 1 for node in self.steps.values()), default=0)


def plot_trees(model: Model, trees: Sequence[str]) -> Figure:
    """Draws the model as it was written, before any restriction."""
    check_trees(model, trees)
    roots = {tree: _Node() for tree in trees}
    branches = [(e, term) for e in model.equations if e.tree in roots for term in e.terms]
    if len(branches) > _MOST_BRANCHES:
        raise InputError(f"a diagram holds at most {_MOST_BRANCHES} branches: name fewer trees")
    longest_step = 1
    for equation, term in branches:
        node = roots[equation.tree]
        steps = [f"1 − {name}" if complement else name for name, complement in term.factors]
        for step in steps + [f"{term.weight:.4g}"] * (term.weight != 1):
            node = node.steps.setdefault(step, _Node())
            longest_step = max(longest_step, len(step))
        node.categories.append(equation.category)

    step_inches = 0.3 + _CHARACTER_INCHES * min(longest_step, 30)
    left, right = (
        (0.3 + _CHARACTER_INCHES * min(max(map(len, names)), 60)) / step_inches
        for names in (trees, model.categories)
    )
    depth, lines = max(root.depth for root in roots.values()), len(branches) + len(roots)
    size = (step_inches * (left + depth + right), _LINE_INCHES * (lines + 1))
    figure, (axes,) = new_figure(panel_inches=size)
    line = count()
    for tree, root in roots.items():
        y = _draw(axes, root, 0, depth, line)
        _label(axes, -0.06, y, tree, ha="right", va="center", weight="bold")
        next(line)
    axes.set(xlim=(-left, depth + right), ylim=(lines - 1, -1))
    axes.set_axis_off()
    return figure


def _draw(axes: Axes, node: _Node, x: int, end: int, line: Iterator[int]) -> float:
    """Draws all that follows the node, and returns the node's height."""
    heights: list[float] = []
    for category in node.categories:
        heights.append(y := next(line))
        axes.plot([x, end + 0.05], [y, y], ":", color="0.6", linewidth=0.8)
        _label(axes, end + 0.1, y, category, va="center", color=COLOURS[0])
    # A process comes above its failure, whatever the order of the file's lines.
    for step in sorted(node.steps, key=lambda step: (step.removeprefix("1 − "), " " in step)):
        heights.append(height := _draw(axes, node.steps[step], x + 1, end, line))
        axes.plot([x, x + 1], [height, height], color="0.3", linewidth=0.8)
        _label(axes, x + 0.5, height - 0.04, step, ha="center", va="bottom")
    axes.plot([x, x], [heights[0], heights[-1]], color="0.3", linewidth=0.8)
    return (heights[0] + heights[-1]) / 2


def _label(axes: Axes, x: float, y: float, text: str, **style: str) -> None:
    axes.text(x, y, text, {"fontsize": 9, **style}, parse_math=False)
