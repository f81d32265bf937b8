"""Parameters as users name them, which may be by a name that a restriction merged away."""

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Factor, Term


def free_name(model: Model, name: str) -> str:
    """The free parameter that `name` stands for."""
    if name in model.parameters:
        return name
    model.check_parameters([name])
    for free in model.parameters:
        if model.definitions[name].value == (Term(1.0, (Factor(free, False),)),):
            return free
    raise InputError(
        f"{quoted(name)} is fixed or bounded by a restriction. "
        f"The free parameters are {listed(model.parameters)}."
    )


def varying_parameters(model: Model) -> list[str]:
    """The free parameters that differ between people."""
    return [name for name in model.parameters if name not in model.fixed_effects]


def ordered_parameters(model: Model) -> list[str]:
    """Those that an order restriction made functions of the free parameters."""
    plain = [(Term(1.0, (Factor(free, False),)),) for free in model.parameters]
    return [
        name
        for name, (value, _) in model.definitions.items()
        if value not in plain and any(term.factors for term in value)
    ]


def shared_parameters(one: Model, other: Model) -> list[str]:
    """Those that mean the same in both models, and that at least one of them estimates."""
    estimated = {name for m in (one, other) for name in (*m.parameters, *ordered_parameters(m))}
    written = [name for name in one.definitions if name in other.definitions and name in estimated]
    # What a ratio means depends on the order restriction that made it.
    alike = one.parameters if one.definitions == other.definitions else ()
    return list(dict.fromkeys([*written, *alike]))
