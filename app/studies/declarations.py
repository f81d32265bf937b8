"""A settings class as a tree, from which forms, comparisons and the reference are made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from trialtree.app.studies.definition import Place
from trialtree.experiments.settings import Entry, OnlyIf, Settings

Kind = Literal[
    "group", "list", "switch", "choice", "integer", "number", "decimal",
    "line", "markdown", "picture", "catalogue", "other",
]  # fmt: skip
PLAIN_KINDS: dict[object, Kind] = {
    bool: "switch", int: "integer", float: "number", Decimal: "decimal", str: "line",
}  # fmt: skip
MARKED_KINDS: dict[Entry, Kind] = {
    Entry.MARKDOWN: "markdown",
    Entry.PICTURE: "picture",
    Entry.CATALOGUE: "catalogue",
}
UNITS = ("ms", "s", "px", "minutes")


@dataclass(frozen=True, eq=False)
class Setting:
    name: str
    kind: Kind
    label: str = ""
    help: str = ""
    default: Any = None
    """As JSON; None if a value must be given."""
    least: Any = None
    most: Any = None
    """These bound a number, or the length of a text or a list."""
    choices: tuple[Any, ...] = ()
    fields: tuple[Setting, ...] = ()
    """A group's fields; or, for a list, one that describes its items."""
    model: type[Settings] | None = None
    takes_table_file: bool = False
    only_if: OnlyIf | None = None

    @property
    def item(self) -> Setting:
        return self.fields[0]

    def only(self, names: Sequence[str]) -> Setting:
        return replace(self, fields=tuple(field for field in self.fields if field.name in names))

    def along(self, place: Place) -> list[Setting]:
        """The settings on the way to a place, as far as it leads."""
        for field in self.fields if place else ():
            if field.name == place[0] or (self.kind == "list" and isinstance(place[0], int)):
                return [field, *field.along(place[1:])]
        return []

    def title_of(self, place: Place) -> str:
        steps = zip(place, self.along(place), strict=False)
        return " › ".join(str(key + 1) if isinstance(key, int) else s.label for key, s in steps)

    def walk(self, value: Any, place: Place = ()) -> Iterator[tuple[Place, Setting, Any]]:
        """This value and all within it. Parts of the wrong shape are not entered."""
        yield place, self, value
        if self.kind == "group" and isinstance(value, dict):
            for field in self.fields:
                if field.name in value:
                    yield from field.walk(value[field.name], (*place, field.name))
        elif self.kind == "list" and isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.item.walk(item, (*place, index))

    def members(self, place: Place = ()) -> Iterator[tuple[Place, Setting]]:
        """Every field of this group and of the groups in it. A list counts as one."""
        for field in self.fields if self.kind == "group" else ():
            yield (*place, field.name), field
            yield from field.members((*place, field.name))


def _declared(model: type[Settings]) -> Setting:
    fields = tuple(_setting(name, field) for name, field in model.model_fields.items())
    return Setting("", "group", fields=fields, model=model)


declared: Callable[[type[Settings]], Setting] = cache(_declared)


def _setting(name: str, field: FieldInfo) -> Setting:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    return replace(
        _typed(field.annotation, field.metadata),
        name=name,
        label=field.title or label_for(name),
        help=" ".join((field.description or "").split()),
        default=to_jsonable_python(default),
    )


def _typed(annotation: Any, marks: Sequence[object]) -> Setting:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        field = FieldInfo.from_annotation(annotation)
        return _typed(field.annotation, [*field.metadata, *marks])
    if origin is Literal:
        setting = Setting("", "choice", choices=arguments)
    elif origin is list:
        setting = Setting("", "list", fields=(_typed(arguments[0], ()),))
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        setting = Setting("", "choice", choices=tuple(member.value for member in annotation))
    elif isinstance(annotation, type) and issubclass(annotation, Settings):
        setting = declared(annotation)
    else:
        marked = (kind for mark, kind in MARKED_KINDS.items() if mark in marks)
        setting = Setting("", next(marked, PLAIN_KINDS.get(annotation, "other")))
    return replace(
        setting,
        least=_bound(marks, "ge", "min_length"),
        most=_bound(marks, "le", "max_length"),
        takes_table_file=Entry.TABLE_FILE in marks,
        only_if=next((mark for mark in marks if isinstance(mark, OnlyIf)), None),
    )


def _bound(marks: Sequence[object], *names: str) -> Any:
    """A later mark overrides an earlier one."""
    found = (getattr(mark, n) for mark in reversed(marks) for n in names if hasattr(mark, n))
    return next(found, None)


def label_for(name: str) -> str:
    words = name.split("_")
    unit = f" ({words.pop()})" if len(words) > 1 and words[-1] in UNITS else ""
    text = " ".join(word.upper() if len(word) == 1 else word for word in words)
    return text[:1].upper() + text[1:] + unit


def value_at(content: Any, place: Place) -> Any:
    for key in place:
        content = content[key]
    return content


def set_at(content: Any, place: Place, value: Any) -> None:
    value_at(content, place[:-1])[place[-1]] = value
