"""Priors of the hierarchical models. The defaults are those of TreeBUGS 1.5.3."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.hierarchical.names import free_name
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Floats

Location = Annotated[float, Field(ge=-6, le=6)]
Scale = Annotated[float, Field(ge=1e-3, le=1e3)]


class Priors(BaseModel):
    """A field that takes {parameter: value} keeps its default for the parameters left out."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **settings: object) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            problems = error.errors()
            # Of the complaints about a number-or-mapping, one is only that it is not the other.
            problem = next((p for p in problems if not p["type"].endswith("_type")), problems[0])
            cause = problem["msg"].lower()
            if problem["type"] == "extra_forbidden":
                cause = f"there is no such setting. There are {listed(type(self).model_fields)}"
            raise InputError(f"Prior {quoted(problem['loc'][0])}: {cause}.") from None

    @classmethod
    def parse(cls, lines: Iterable[str], base: Self | None = None) -> Self:
        """From lines such as ``mu_sd=2`` and ``mu_mean[a]=-1``, which change `base`."""
        for_all: dict[str, str] = {}
        for_some: dict[str, dict[str, str]] = {}
        for line in lines:
            match = re.fullmatch(r"(\w+)(?:\[(.+)\])?=(.+)", "".join(line.split()))
            if not match:
                raise InputError(
                    f"Prior {quoted(line)}: write NAME=VALUE or NAME[PARAMETER]=VALUE."
                )
            name, parameter, value = match.groups()
            if parameter:
                for_some.setdefault(name, {})[parameter] = value
            else:
                for_all[name] = value
        for name in for_all.keys() & for_some.keys():
            raise InputError(
                f"Prior {quoted(name)}: set it for all parameters or for each, not both."
            )
        return cls(**{**(base.model_dump() if base else {}), **for_all, **for_some})

    def by_parameter(self, field: str, model: Model) -> Floats:
        """One value for each of ``model.parameters``."""
        setting = getattr(self, field)
        if not isinstance(setting, Mapping):
            return np.full(len(model.parameters), float(setting))
        given: dict[str, float] = {}
        for name, value in setting.items():
            free = free_name(model, name)
            if given.setdefault(free, value) != value:
                raise InputError(
                    f"Prior {quoted(field)} has two values for {quoted(free)} and a parameter "
                    "that is restricted to equal it. Give one."
                )
        default = type(self).model_fields[field].default
        return np.array([given.get(name, default) for name in model.parameters], dtype=np.float64)


class TraitPriors(Priors):
    mu_mean: Location | dict[str, Location] = 0.0
    mu_sd: Scale | dict[str, Scale] = 1.0
    """Each probit mean is normal. The default is uniform on the probability scale."""
    xi_max: Scale | dict[str, Scale] = 10.0
    """Person effects are multiplied by a factor that is uniform between 0 and this."""
    df: Annotated[float, Field(ge=1, le=1e4)] | None = None
    """Of the inverse Wishart. By default one more than its size, or 1 without correlations."""
    correlated: bool = True
    slope: Literal["cauchy", "normal"] = "cauchy"
    slope_scale: Scale = 1.0
    """For a slope per standard deviation of its covariate."""
    factor_scale: Scale = 1.0
    """Of the multivariate Cauchy prior on a factor's effects."""


class BetaPriors(Priors):
    """Both shapes of each beta distribution are Gamma(shape, rate), truncated below."""

    alpha_shape: Scale | dict[str, Scale] = 1.0
    alpha_rate: Scale | dict[str, Scale] = 0.1
    beta_shape: Scale | dict[str, Scale] = 1.0
    beta_rate: Scale | dict[str, Scale] = 0.1
    minimum: Annotated[float, Field(ge=0, le=100)] = 1.0
