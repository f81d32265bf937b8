"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, RowMapping, Select, func, select

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page[T]:
    items: Sequence[T]
    total: int
    offset: int
    size: int

    @property
    def number(self) -> int:
        return self.offset // self.size + 1

    @property
    def last_number(self) -> int:
        return _last_number(self.total, self.size)


def page_of_list[T](items: Sequence[T], number: int) -> Page[T]:
    offset = _offset(number, len(items), PAGE_SIZE)
    return Page(items[offset : offset + PAGE_SIZE], len(items), offset, PAGE_SIZE)


def page_of_query(
    connection: Connection, query: Select[*tuple[Any, ...]], number: int, size: int = PAGE_SIZE
) -> Page[RowMapping]:
    counted = select(func.count()).select_from(query.order_by(None).subquery())
    total = connection.execute(counted).scalar_one()
    offset = _offset(number, total, size)
    rows = connection.execute(query.offset(offset).limit(size)).mappings().all()
    return Page(rows, total, offset, size)


def _last_number(total: int, size: int) -> int:
    return max(1, -(-total // size))


def _offset(number: int, total: int, size: int) -> int:
    """A page past either end is the nearest one: a list may shrink while it is being read."""
    return (min(max(number, 1), _last_number(total, size)) - 1) * size
