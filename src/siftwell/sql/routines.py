"""Logic that SQL cannot say alike on both engines: one Python function over Arrow arrays, which both call."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any

from siftwell.sql.expr import Expr, Operand, Ref, cast
from siftwell.sql.types import TEXT, Type

if TYPE_CHECKING:
    import pyarrow

_ROUTINES: dict[str, Routine] = {}
_serials = itertools.count()
_REMEMBERED = 1 << 16  # DuckDB's batches are short, so most repeats are in another batch
_ARROW_TYPES = {"text": "string", "integer": "int64", "float": "float64", "boolean": "bool"}


@dataclass(frozen=True, eq=False)
class Routine:
    """`function` takes an array for each argument and returns one as long.

    It is given each combination of arguments once, missing ones too. It must not raise on a bad value,
    but give a missing one. Spark sends it to its workers, so it is defined at the top of a module.
    """

    name: str
    function: Callable[..., pyarrow.Array]
    takes: tuple[Type, ...]
    gives: Type
    distinct: bool = True  # false for a function that is quicker than finding the repeats
    by_value: bool = False  # see `value_routine`

    def __call__(self, *args: Operand) -> Expr:
        return PythonCall(self, tuple(cast(arg, type) for arg, type in zip(args, self.takes, strict=True)))

    def batchwise(self) -> Callable[..., pyarrow.Array]:
        """The function as an engine calls it."""
        function = _ByValue(self.function, self.gives.kind) if self.by_value else self.function
        distinct = self.distinct

        def call(*given: pyarrow.Array) -> pyarrow.Array:
            import pyarrow

            arrays = [array.combine_chunks() if isinstance(array, pyarrow.ChunkedArray) else array for array in given]
            return _on_distinct(function, arrays) if distinct else function(*arrays)

        # DuckDB counts the parameters, and would evaluate their annotations.
        parameters = [Parameter(f"a{index}", Parameter.POSITIONAL_ONLY) for index in range(len(self.takes))]
        call.__dict__["__signature__"] = Signature(parameters)
        return call


@dataclass(frozen=True)
class PythonCall(Expr):
    routine: Routine
    args: tuple[Expr, ...]

    @cached_property
    def refs(self) -> frozenset[Ref]:
        return frozenset().union(*(arg.refs for arg in self.args))


def routine(*takes: Type, gives: Type, distinct: bool = True) -> Callable[[Callable[..., pyarrow.Array]], Routine]:
    """Declare a function over arrays. Calling the result with expressions gives an expression."""
    return partial(_declare, takes=takes, gives=gives, distinct=distinct)


def value_routine(*takes: Type, gives: Type) -> Callable[[Callable[..., object]], Routine]:
    """Declare a function of single values, for a library that knows no arrays. It never sees a missing one."""
    return partial(_declare, takes=takes, gives=gives, by_value=True)


def _declare(function: Callable[..., Any], **traits: Any) -> Routine:
    name = f"routine_{next(_serials)}_"
    return _ROUTINES.setdefault(name, Routine(name, function, **traits))


@cache
def concealed(text: str) -> Expr:
    """A constant that is no part of the SQL, which an engine's errors and logs may quote."""
    return value_routine(TEXT, gives=TEXT)(lambda _: text)("")


@dataclass
class _ByValue:
    function: Callable[..., object]
    kind: str

    @cached_property
    def _remembering(self) -> Callable[..., object]:  # made on first use, since a cache cannot be sent to a worker
        function = self.function
        return lru_cache(_REMEMBERED)(lambda *values: None if None in values else function(*values))

    def __call__(self, *arrays: pyarrow.Array) -> pyarrow.Array:
        import pyarrow

        results = map(self._remembering, *map(listed, arrays))
        return pyarrow.array(list(results), pyarrow.type_for_alias(_ARROW_TYPES[self.kind]))


def listed(array: pyarrow.Array) -> list[Any]:
    """The values as Python's. Text is made several times faster by way of NumPy."""
    values: list[Any] = (
        array.to_numpy(zero_copy_only=False).tolist() if "string" in str(array.type) else array.to_pylist()
    )
    return values


def called_in(statements: Iterable[str]) -> set[Routine]:
    names = {name for statement in statements for name in re.findall(r"routine_\d+_", statement)}
    return {_ROUTINES[name] for name in names & _ROUTINES.keys()}


def _on_distinct(function: Callable[..., pyarrow.Array], arrays: Sequence[pyarrow.Array]) -> pyarrow.Array:
    import numpy
    import pyarrow

    if any(pyarrow.types.is_nested(array.type) for array in arrays):
        return function(*arrays)
    if len(arrays) == 1:
        encoded = arrays[0].dictionary_encode(null_encoding="encode")
        return function(encoded.dictionary).take(encoded.indices)
    codes = numpy.zeros(len(arrays[0]), numpy.int64)
    for array in arrays:
        own = array.dictionary_encode(null_encoding="encode").indices.to_numpy()
        _, firsts, codes = numpy.unique(codes * len(array) + own, return_index=True, return_inverse=True)
    return function(*(array.take(firsts) for array in arrays)).take(codes)
