"""Logic that SQL cannot say alike on both engines: one Python function over Arrow arrays, which both call."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, Signature
from typing import TYPE_CHECKING

from siftwell.sql.expr import Expr, Operand, Ref, cast
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow

_ROUTINES: dict[str, Routine] = {}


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

    def __call__(self, *args: Operand) -> Expr:
        return PythonCall(self, tuple(cast(arg, type) for arg, type in zip(args, self.takes, strict=True)))

    def batchwise(self) -> Callable[..., pyarrow.Array]:
        """The function as an engine calls it."""
        function = self.function

        def call(*arrays: pyarrow.Array) -> pyarrow.Array:
            return _on_distinct(function, arrays)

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


def routine(*takes: Type, gives: Type) -> Callable[[Callable[..., pyarrow.Array]], Routine]:
    """Declare a function over arrays. Calling the result with expressions gives an expression."""

    def declare(function: Callable[..., pyarrow.Array]) -> Routine:
        name = f"routine_{len(_ROUTINES)}_"
        return _ROUTINES.setdefault(name, Routine(name, function, takes, gives))

    return declare


def called_in(statements: Iterable[str]) -> set[Routine]:
    names = {name for statement in statements for name in re.findall(r"routine_\d+_", statement)}
    return {_ROUTINES[name] for name in names & _ROUTINES.keys()}


def _on_distinct(function: Callable[..., pyarrow.Array], given: Iterable[pyarrow.Array]) -> pyarrow.Array:
    import numpy
    import pyarrow

    arrays = [array.combine_chunks() if isinstance(array, pyarrow.ChunkedArray) else array for array in given]
    if any(pyarrow.types.is_nested(array.type) for array in arrays):
        return function(*arrays)
    codes = numpy.zeros(len(arrays[0]), numpy.int64)
    for array in arrays:
        own = array.dictionary_encode(null_encoding="encode").indices.to_numpy()
        _, firsts, codes = numpy.unique(codes * len(array) + own, return_index=True, return_inverse=True)
    return function(*(array.take(firsts) for array in arrays)).take(codes)
