"""Brings an editor's changes into a workflow's text, and leaves the rest as its author wrote it."""

from __future__ import annotations

import difflib
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import LiteralScalarString, SingleQuotedScalarString

from siftwell.workflow.document import Document

_LONGEST_INLINE_LIST = 80


def merged(written: Document, wanted: dict[str, Any]) -> str:
    """The text of a workflow that means `wanted`, with the comments, order and quotes of `written`."""
    if _same(written.data, wanted):
        return written.text
    if isinstance(written.data, dict | None):
        edited = Document(written.text, written.path)
        with edited.editing() as tree:
            _merge_mapping(tree, written.data or {}, wanted)
        if _same(edited.data, wanted):
            return edited.text
    # What is left is rare, such as a text whose tags or aliases cannot say it. Meaning comes before comments.
    fresh = Document("", written.path)
    with fresh.editing() as tree:
        tree.update(_styled(wanted))
    return fresh.text


def _same(one: Any, other: Any) -> bool:
    """Unlike ==, this tells 1.10 from 1.1, 1 from true, and one order of names from another."""
    return repr(one) == repr(other)


def _merge(node: Any, old: Any, new: Any) -> Any:
    if _same(old, new):
        return node
    # An anchor is shared with other places, which keep the old value.
    if isinstance(node, CommentedMap | CommentedSeq) and node and not node.anchor.value:
        if isinstance(node, CommentedMap) and isinstance(new, dict) and new and not node.merge:
            return _merge_mapping(node, old, new)
        if isinstance(node, CommentedSeq) and isinstance(new, list) and new:
            return _merge_list(node, old, new)
    return _styled(new)


def _merge_mapping(node: CommentedMap, old: dict[str, Any], new: dict[str, Any]) -> CommentedMap:
    keys = dict(zip(old, node, strict=False))  # the tree has 2024 where the data has "2024"
    values = {name: node.pop(key) for name, key in keys.items()}
    # A new name in the place of one that is gone is that one, renamed.
    renamed = {now: was for was, now in zip(old, new, strict=False) if was not in new and now not in old}
    for name, value in new.items():
        if name in old:
            node[keys[name]] = _merge(values[name], old[name], value)
        elif (was := renamed.get(name)) is not None:
            node[name] = _merge(values[was], old[was], value)
            if keys[was] in node.ca.items:
                node.ca.items[name] = node.ca.items.pop(keys[was])
        else:
            node[name] = _styled(value)
    return node


def _merge_list(node: CommentedSeq, old: list[Any], new: list[Any]) -> CommentedSeq:
    matcher = difflib.SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        paired = min(end - start, new_end - new_start)
        for index in reversed(range(start + paired, end)):
            del node[index]
        for value in reversed(new[new_start + paired : new_end]):
            node.insert(start + paired, _styled(value))
        for offset in range(paired):
            node[start + offset] = _merge(node[start + offset], old[start + offset], new[new_start + offset])
    return node


def _styled(value: Any) -> Any:
    """As a person would write it: a short list on one line, and code as a block."""
    if isinstance(value, dict):
        return CommentedMap((name, _styled(item)) for name, item in value.items())
    if isinstance(value, list):
        items = CommentedSeq(map(_styled, value))
        if not any(isinstance(item, dict | list) for item in value) and len(repr(value)) <= _LONGEST_INLINE_LIST:
            items.fa.set_flow_style()
        return items
    if isinstance(value, str) and "\n" in value and value.replace("\n", "").isprintable() and not value[0].isspace():
        return LiteralScalarString(value)
    return SingleQuotedScalarString(value) if value == "=" else value  # many YAML readers refuse a bare =
