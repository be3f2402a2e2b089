"""Loading and dumping YAML so that a value which nobody touched is written as it was."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from ruamel.yaml import YAML, nodes
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tag import Tag

from siftwell.workflow.document import plain_value

_TAG = "tag:yaml.org,2002:"
_KINDS = {type(None): "null", bool: "bool", int: "int", Decimal: "float", str: "str"}


class _Resolver(VersionedResolver):
    """Values without quotes mean what they mean in a workflow: `+44`, `NULL` and `2020-02-30` are text."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is not nodes.ScalarNode or not implicit[0]:
            return super().resolve(kind, value, implicit)
        return Tag(suffix=_TAG + ("merge" if value == "<<" else _KINDS[type(plain_value(str(value)))]))


class _Constructor(RoundTripConstructor):
    """A class of our own, since what is added to one holds for all its users."""


class _Representer(RoundTripRepresenter):
    def represent_decimal(self, number: Decimal) -> Any:
        text = format(number, "f")
        return self.represent_scalar(_TAG + _KINDS[type(plain_value(text))], text)


_Constructor.add_constructor(_TAG + "float", lambda _, node: Decimal(node.value))
_Representer.add_representer(Decimal, _Representer.represent_decimal)


def round_trip_yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.Constructor, yaml.Representer = _Resolver, _Constructor, _Representer
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml
