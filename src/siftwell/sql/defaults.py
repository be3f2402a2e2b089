"""What the server decides for the formulas of the work that it runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

watershed: ContextVar[int] = ContextVar("watershed", default=50)
# Gives the key of a name, in place of the environment variables.
hash_keys: ContextVar[Callable[[str], bytes] | None] = ContextVar("hash_keys", default=None)


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
