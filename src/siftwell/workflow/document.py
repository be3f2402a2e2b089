"""A workflow file as it is written. It opens and saves even if it could not run."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from ruamel.yaml import YAML, nodes
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from siftwell.errors import Place, WorkflowError, quoted

Setting: TypeAlias = tuple[str | int, ...]  # the keys and positions that lead to a value

MAX_BYTES = 2 << 20
MAX_VALUES = 200_000  # with aliases written out
MAX_DEPTH = 40

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,37})(\.[0-9]{1,38})?")
# In JSON's strings: an escaped backslash, a character in two halves, or one that YAML refuses or ends a line at.
_UNLIKE_YAML = re.compile(r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_TOO_LARGE = f"A workflow can have {MAX_VALUES:,} values, nested {MAX_DEPTH} deep."
_QUOTING = (
    "Put quotes around a value that starts with a quote or holds `: ` or ` #`, and around `${name}` inside [ ] or { }."
)


class Document:
    def __init__(self, content: str | bytes, path: Path) -> None:
        self.path = path
        self._load(content)

    @classmethod
    def open(cls, path: Path) -> Document:
        try:
            with path.open("rb") as file:
                return cls(file.read(MAX_BYTES + 1), path)
        except OSError as error:
            raise WorkflowError(f"The file cannot be read: {error.strerror}.", place=Place(str(path))) from None

    @classmethod
    def of(cls, data: dict[str, Any]) -> Document:
        """A workflow that a program has put together. Its paths are relative to the current folder."""
        document = cls("", Path("workflow"))
        document.data = data
        return document

    @property
    def text(self) -> str:
        """Of a document that was given as text."""
        return self._content.decode()

    def place(self, setting: Setting) -> Place:
        """The line of a setting or, if it is not written, of the nearest one around it."""
        line = next((self._lines[setting[:n]] for n in range(len(setting), 0, -1) if setting[:n] in self._lines), 1)
        step = setting[1] if len(setting) > 1 and setting[0] == "steps" else None
        return Place(str(self.path), line, None if step is None else str(step))

    @contextmanager
    def editing(self) -> Iterator[Any]:
        """The document as dicts and lists to change. Comments, order and quotes are kept."""
        from siftwell.workflow.editing import round_trip_yaml

        yaml = round_trip_yaml()
        tree = yaml.load(self._content) or yaml.map()
        yield tree
        written = io.BytesIO()
        if self._is_empty and self._content.lstrip().startswith(b"#"):  # no value for the comments to hang on
            written.write(self._content.rstrip() + b"\n")
        yaml.dump(tree, written)
        self._load(written.getvalue())

    def save(self) -> None:
        """Replace the file in one step. It keeps its permissions, and a link to it stays a link."""
        target = Path(os.path.realpath(self.path))
        aside = target.with_name(f".{target.name}.{os.urandom(8).hex()}.tmp")
        try:
            with aside.open("xb") as file:
                if target.exists():
                    aside.chmod(target.stat().st_mode)
                file.write(self._content)
                file.flush()
                os.fsync(file.fileno())
            aside.replace(target)
        finally:
            aside.unlink(missing_ok=True)

    def _load(self, content: str | bytes) -> None:
        self._content = content.encode(errors="surrogatepass") if isinstance(content, str) else content
        self._lines: dict[Setting, int] = {}
        self._values = 0
        if len(self._content) > MAX_BYTES:
            raise self._error(f"A workflow can have at most {MAX_BYTES >> 20} MB.", None)
        yaml = YAML(typ="base", pure=True)
        yaml.max_depth = MAX_DEPTH
        try:
            root = yaml.compose(_as_yaml(self._content))
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            if "depth" in str(error.problem):
                raise self._error(_TOO_LARGE, mark and mark.line + 1) from None
            raise self._error(f"This is not valid YAML: {error.problem}.", mark and mark.line + 1, _QUOTING) from None
        except YAMLError:
            raise self._error("A workflow must be text in UTF-8 or UTF-16.", None) from None
        self._is_empty = root is None
        self.data: Any = None if root is None else self._value(root, ())

    def _value(self, node: nodes.Node, setting: Setting) -> Any:
        line = node.start_mark.line + 1
        self._lines.setdefault(setting, line)
        self._count(len(setting), line)
        if isinstance(node, nodes.SequenceNode):
            return [self._value(item, (*setting, index)) for index, item in enumerate(node.value)]
        if isinstance(node, nodes.MappingNode):
            return self._mapping(node, setting)
        if re.search("[\ud800-\udfff]", node.value):
            raise self._error("An escape here is half of a character.", line, r"Write it like \U0001F600.")
        return node.value if getattr(node, "style", None) else plain_value(node.value)

    def _count(self, depth: int, line: int) -> None:
        self._values += 1
        if depth > MAX_DEPTH or self._values > MAX_VALUES:
            raise self._error(_TOO_LARGE, line)

    def _mapping(self, node: nodes.MappingNode, setting: Setting) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for name, (line, value) in self._entries(node, len(setting)).items():
            self._lines[(*setting, name)] = line
            mapping[name] = self._value(value, (*setting, name))
        return mapping

    def _entries(self, node: nodes.MappingNode, depth: int) -> dict[str, tuple[int, nodes.Node]]:
        """Each name's line and value. `<<` brings in those of other mappings that this one does not give."""
        own: dict[str, tuple[int, nodes.Node]] = {}
        merged: dict[str, tuple[int, nodes.Node]] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, nodes.ScalarNode):
                raise self._error("A name is needed here.", line, _QUOTING)
            if key.value in own:
                raise self._error(f"{quoted(key.value)} is given twice.", line)
            if key.value != "<<" or key.style:
                own[key.value] = line, value
                continue
            for other in value.value if isinstance(value, nodes.SequenceNode) else [value]:
                if not isinstance(other, nodes.MappingNode):
                    raise self._error("`<<` takes the settings at an anchor, as in `<<: *common`.", line)
                self._count(depth, line)
                for name, entry in self._entries(other, depth + 1).items():
                    self._count(depth, line)
                    merged.setdefault(name, entry)
        return merged | own

    def _error(self, message: str, line: int | None, hint: str | None = None) -> WorkflowError:
        return WorkflowError(message, hint, place=Place(str(self.path), line))


def _as_yaml(content: bytes) -> bytes:
    """JSON is YAML, but for how a few characters are written."""
    if not content.lstrip().startswith(b"{"):
        return content
    import json

    def escaped(found: re.Match[str]) -> str:
        character = json.loads(f'"{found[0]}"')
        return f"\\U{ord(character):08x}"

    try:
        json.loads(text := content.decode())
    except (ValueError, RecursionError):
        return content
    return _UNLIKE_YAML.sub(escaped, text).encode()


def plain_value(text: str) -> Any:
    """A value without quotes keeps its spelling: 04101 is text, and 1.10 does not become 1.1."""
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return Decimal(text) if number[1] else int(text)
    return text


def literal(value: Any) -> Any:
    """Settings that a program has put together, in which nothing is to be taken for a parameter."""
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(literal, value))
    return str(value).replace("${", "$${") if isinstance(value, str | PathLike) else value
