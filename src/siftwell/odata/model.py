"""What an environment publishes, under names that OData allows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from xml.etree.ElementTree import Element, SubElement, tostring

from sqlalchemy import Connection

from siftwell.catalog import spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets import store
from siftwell.datasets.schema import Column
from siftwell.datasets.store import DatasetInfo
from siftwell.odata.filters import FUNCTIONS, KEYWORDS
from siftwell.sql.relation import unique_names

_NAMESPACE = "Siftwell"
_CONTAINER = "Datasets"
_CAPABILITIES = "Org.OData.Capabilities.V1"
_LONGEST_NAME = 110  # of OData's 128, which leaves room for a number
_TYPES = {
    "integer": {"Type": "Edm.Int64"},
    "decimal": {"Type": "Edm.Decimal", "Precision": "38", "Scale": "variable"},
    "float": {"Type": "Edm.Double"},
    "boolean": {"Type": "Edm.Boolean"},
    "date": {"Type": "Edm.Date"},
    "datetime": {"Type": "Edm.DateTimeOffset", "Precision": "6"},
    "time": {"Type": "Edm.TimeOfDay", "Precision": "6"},
}


@dataclass(frozen=True)
class EntitySet:
    name: str
    space: SpaceInfo
    dataset: DatasetInfo

    @cached_property
    def properties(self) -> dict[str, Column]:
        """A column whose name is allowed as it stands always keeps it."""
        columns = self.dataset.schema.columns
        by_claim = sorted(columns, key=lambda column: identifier(column.name) != column.name)
        names = dict(zip((one.id for one in by_claim), _identifiers(one.name for one in by_claim), strict=True))
        return {names[column.id]: column for column in columns}

    @property
    def type_name(self) -> str:
        """A type may not have a property of its own name, as the table `country` is likely to."""
        return f"{self.name}_row"

    @cached_property
    def key(self) -> str:
        return unique_names([*self.properties, "row_key"])[-1]


def identifier(name: str) -> str:
    letters = "".join(char if _is_allowed(char) else " " for char in unicodedata.normalize("NFC", name))
    word = "_".join(letters.split())[:_LONGEST_NAME]
    word = word if re.match(r"_", word) or word[:1].isalpha() else f"_{word}"
    return f"{word}_" if word in KEYWORDS else word


def _is_allowed(char: str) -> bool:
    return char == "_" or char.isalpha() or unicodedata.category(char) in ("Nd", "Mn", "Mc")


def _identifiers(names: Iterable[str]) -> list[str]:
    return unique_names(map(identifier, names))


def named(db: Connection, environment_id: int) -> list[EntitySet]:
    """All datasets, published or not, so that publishing one never renames another."""
    within = {space.id: space for space in spaces.every(db) if space.environment_id == environment_id}
    sets, taken = [], set[str]()
    for dataset in sorted(store.every(db, list(within)), key=lambda dataset: dataset.id):
        space = within[dataset.space_id]
        own = dataset.name if space.name == spaces.DEFAULT else f"{space.name} {dataset.name}"
        name = identifier(dataset.details.external_label or own)
        while name in taken:
            name += f"_{dataset.id}"
        taken.add(name)
        sets.append(EntitySet(name, space, dataset))
    return sets


def published(db: Connection, environment_id: int, space_ids: Collection[int]) -> list[EntitySet]:
    """Those in these spaces. One without columns has nothing to show yet."""
    open_spaces = spaces.publishing_odata(db) & set(space_ids)
    chosen = [one for one in named(db, environment_id) if one.space.id in open_spaces and one.dataset.details.odata]
    return sorted((one for one in chosen if one.properties), key=lambda one: one.name)


def metadata(sets: Sequence[EntitySet]) -> bytes:
    """In CSDL. The capabilities tell Power Query what to ask of the service, and what to compute itself."""
    root = Element("edmx:Edmx", {"xmlns:edmx": "http://docs.oasis-open.org/odata/ns/edmx", "Version": "4.0"})
    vocabulary = f"https://oasis-tcs.github.io/odata-vocabularies/vocabularies/{_CAPABILITIES}.xml"
    SubElement(SubElement(root, "edmx:Reference", Uri=vocabulary), "edmx:Include", Namespace=_CAPABILITIES)
    services = SubElement(root, "edmx:DataServices")
    schema = SubElement(services, "Schema", xmlns="http://docs.oasis-open.org/odata/ns/edm", Namespace=_NAMESPACE)
    for one in sets:
        entity = SubElement(schema, "EntityType", Name=one.type_name)
        SubElement(SubElement(entity, "Key"), "PropertyRef", Name=one.key)
        for name, column in one.properties.items():
            SubElement(entity, "Property", {"Name": name, **_TYPES.get(column.type.kind, {"Type": "Edm.String"})})
        SubElement(entity, "Property", Name=one.key, Type="Edm.Int64", Nullable="false")
    container = SubElement(schema, "EntityContainer", Name=_CONTAINER)
    for one in sets:
        SubElement(container, "EntitySet", Name=one.name, EntityType=f"{_NAMESPACE}.{one.type_name}")
    functions = SubElement(SubElement(container, "Annotation", Term=f"{_CAPABILITIES}.FilterFunctions"), "Collection")
    for name in ("eq", "ne", "gt", "ge", "lt", "le", "in", "and", "or", "not", *FUNCTIONS):
        SubElement(functions, "String").text = name
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document
