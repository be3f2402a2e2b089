"""How a function is declared: its signature says how to take each argument, its docstring is its manual.

Unless a docstring says otherwise, a missing argument gives a missing result.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any, TypeAlias, TypeVar, get_args

from siftwell.errors import WorkflowError, counted
from siftwell.sql.coerce import as_family, as_text, as_type, parse_constant
from siftwell.sql.expr import Constant
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import INTEGER

Body = TypeVar("Body", bound=Callable[..., Value])
Pending: TypeAlias = Callable[[], Value]


def _fixed_text(scope: Scope, value: Value) -> str:
    if not isinstance(value.expr, Constant) or value.expr.value is None:
        raise WorkflowError(f"A constant or a parameter is needed here, not {value.label}.")
    return str(value.expr.value)


def _fixed_integer(scope: Scope, value: Value) -> int:
    number = parse_constant(_fixed_text(scope, value), "number")
    if not isinstance(number, int):
        raise WorkflowError(f"A whole number is needed here, not {value.label}.")
    return number


Anything = Annotated[Value, lambda scope, value: value]
Text = Annotated[Value, as_text]
Number = Annotated[Value, partial(as_family, family="number")]
Integer = Annotated[Value, partial(as_type, type=INTEGER)]
Date = Annotated[Value, partial(as_family, family="date")]
List = Annotated[Value, partial(as_family, family="list")]
FixedText = Annotated[str, _fixed_text]
FixedInteger = Annotated[int, _fixed_integer]
Later = Annotated[Pending, None]  # the function evaluates it, under conditions of its own


@dataclass(frozen=True)
class Function:
    name: str
    body: Callable[..., Value]
    aggregates: bool = False
    windows: bool = False

    @cached_property
    def parameters(self) -> list[inspect.Parameter]:
        """Those that a formula passes. The first of the body is the scope, the group or the window."""
        return list(inspect.signature(self.body, eval_str=True).parameters.values())[1:]

    @property
    def signature(self) -> str:
        def shown(parameter: inspect.Parameter) -> str:
            if parameter.kind is parameter.VAR_POSITIONAL:
                return "…"
            return parameter.name if parameter.default is parameter.empty else f"[{parameter.name}]"

        return f"{self.name}({', '.join(map(shown, self.parameters))})"

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.body) or ""

    def check_count(self, count: int) -> None:
        try:
            inspect.signature(self.body).bind(None, *[None] * count)
        except TypeError:
            given = counted(count, "argument")
            raise WorkflowError(f"{self.name}() cannot take {given}.", f"It is {self.signature}.") from None

    def apply(self, scope: Scope, subject: object, args: Sequence[Pending]) -> Value:
        taken: list[Any] = []
        for index, arg in enumerate(args):
            annotation = self.parameters[min(index, len(self.parameters) - 1)].annotation
            take = (annotation if hasattr(annotation, "__metadata__") else get_args(annotation)[0]).__metadata__[0]
            taken.append(take(scope, arg()) if take else arg)
        return self.body(subject, *taken)


FUNCTIONS: dict[str, Function] = {}


def _register(body: Body, **kind: bool) -> Body:
    name = body.__name__.removesuffix("_")
    FUNCTIONS[name] = Function(name, body, **kind)
    return body


def function(body: Body) -> Body:
    """Add a function of one row to the catalogue, under its own name less a trailing underscore."""
    return _register(body)


def aggregate(body: Body) -> Body:
    """Add a function of a group's rows."""
    return _register(body, aggregates=True)


def window(body: Body) -> Body:
    """Add a function that looks at other rows."""
    return _register(body, windows=True)
