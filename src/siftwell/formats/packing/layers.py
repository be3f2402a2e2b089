"""Which layers a file has, and how to take them off or put them on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path, PurePath, PurePosixPath
from types import ModuleType

from siftwell.errors import DataError, Place, SiftwellError, WorkflowError, quoted
from siftwell.formats.packing.keys import Keys, PasswordNeededToLock
from siftwell.formats.packing.limits import MAX_LAYERS, Allowance
from siftwell.formats.reader import Tools

# A layer goes by the name of its module, which is imported only when a file has it.
_BY_ENDING = {".gz": "gzip", ".zip": "zip", ".aes": "aescrypt", ".enc": "openssl", ".gpg": "pgp", ".pgp": "pgp"}
_BY_START = {
    b"\x1f\x8b\x08": "gzip",
    b"AES\x02\0": "aescrypt",
    b"AES\x03\0": "aescrypt",
    b"Salted__": "openssl",
    b"-----BEGIN PGP MESSAGE": "pgp",
}
ENCRYPTING = {"aescrypt", "openssl", "pgp"}
_OFFICE = b"\xd0\xcf\x11\xe0"
_LONGEST_NAME = 60  # characters, which stays within 255 bytes


def _module(layer: str) -> ModuleType:
    return import_module(f"{__package__}.{layer}")


def outer_layer(path: Path) -> str | None:
    """The content decides where it can: .aes and .enc are used for several formats, and browsers unpack .gz."""
    with path.open("rb") as file:
        start = file.read(32)
    if start.startswith(_OFFICE):
        return "workbook" if _module("workbook").is_locked(path) else None
    by_start = (layer for known, layer in _BY_START.items() if start.startswith(known))
    by_ending = _BY_ENDING.get(path.suffix.lower())
    return next(by_start, {"aescrypt": "openssl", "gzip": None}.get(by_ending or "", by_ending))


def is_locked(path: Path) -> bool:
    """Whether the outermost layer is encrypted."""
    return _encrypts(outer_layer(path), path)


def _encrypts(layer: str | None, path: Path) -> bool:
    return bool(_module(layer).is_locked(path)) if layer == "zip" else layer in {*ENCRYPTING, "workbook"}


def inner_name(name: str) -> str:
    path = PurePath(name)
    return path.stem if path.suffix.lower() in {*_BY_ENDING, ".asc"} else name


@dataclass(frozen=True)
class Plain:
    """A file without layers, and how messages name it."""

    path: Path
    name: str


class Unpacking:
    def __init__(self, path: Path, name: str, keys: Keys, member: str | None, tools: Tools) -> None:
        self._keys, self._member, self._tools = keys, member, tools
        self._allowance = Allowance(path.stat().st_size)
        self.files = list(self._unpacked(Plain(path, name), 0))
        if self._member is not None:
            raise WorkflowError("Only a zip file has a `member`.", data=Place(name))

    def _unpacked(self, file: Plain, depth: int) -> Iterator[Plain]:
        try:
            if (layer := outer_layer(file.path)) is None:
                yield file
                return
            if depth == MAX_LAYERS:
                raise DataError(f"The file is packed more than {MAX_LAYERS} times over, which is the limit.")
            if _encrypts(layer, file.path):
                self._tools.protect_scratch()
            for inner in self._members(file) if layer == "zip" else [self._content(file, layer)]:
                yield from self._unpacked(inner, depth + 1)
        except SiftwellError as error:
            error.data = error.data or Place(file.name)
            raise

    def _content(self, file: Plain, layer: str) -> Plain:
        target = scratch_named(self._tools, inner_name(file.path.name))
        with self._allowance.writing(target) as sink:
            _module(layer).unpack(file.path, sink, self._keys)
        return Plain(target, file.name)

    def _members(self, file: Plain) -> list[Plain]:
        archives, member, self._member = _module("zip"), self._member, None
        names = archives.chosen(file.path, member, self._allowance)
        # Only the end of a member's name is used, so none can point outside the scratch folder.
        targets = {name: scratch_named(self._tools, PurePosixPath(name).name[-_LONGEST_NAME:]) for name in names}
        archives.extract(file.path, targets, self._keys, self._allowance)
        return [Plain(target, f"{file.name}/{name}") for name, target in targets.items()]


def scratch_named(tools: Tools, name: str) -> Path:
    folder = tools.scratch_file()
    folder.mkdir()
    return folder / name


@dataclass(frozen=True)
class Packing:
    """The layers that an output's endings ask for."""

    names: list[str]  # of the plain file, and then of the file after each layer
    layers: list[tuple[str, Keys]]  # innermost first

    @classmethod
    def of(cls, target: Path, keys: Keys, is_xlsx: Callable[[str], bool]) -> Packing:
        names, layers = [target.name], layers_named(target.name)
        for _ in layers:
            names.insert(0, inner_name(names[0]))
        if len(layers) > MAX_LAYERS:
            raise WorkflowError(f"A file can be packed at most {MAX_LAYERS} times over.")
        if keys.password and not set(layers) - {"gzip"} and is_xlsx(names[0]):
            names, layers = [names[0], *names], ["workbook", *layers]
        _check(target.name, layers, keys)
        for_zip = Keys() if ENCRYPTING.intersection(layers) else keys  # one lock is enough
        return cls(names, [(layer, for_zip if layer == "zip" else keys) for layer in layers])

    @property
    def encrypts(self) -> bool:
        return any(keys.password or keys.recipients for _, keys in self.layers)

    def pack(self, path: Path, target: Path, tools: Tools) -> None:
        for index, (layer, keys) in enumerate(self.layers, 1):
            packed = target if index == len(self.layers) else scratch_named(tools, self.names[index])
            _module(layer).pack(path, packed, keys)
            path.unlink()
            path = packed


def layers_named(name: str) -> list[str]:
    """The layers that a name's endings stand for, innermost first."""
    layer = _BY_ENDING.get(PurePath(name).suffix.lower())
    return [*layers_named(inner_name(name)), layer] if layer else []


def _check(name: str, layers: list[str], keys: Keys) -> None:
    """A setting that would have no effect is refused, since the file would not be protected as it was meant to be."""
    if keys.password and not set(layers) - {"gzip"}:
        hint = "End its name in .xlsx, or add .zip, .gpg, .aes or .enc to it."
        raise WorkflowError(f"{quoted(name)} is in no format that can have a password.", hint)
    if keys.recipients and "pgp" not in layers:
        raise WorkflowError("Only a .gpg or .pgp file has `recipients`.")
    if (keys.salt or keys.iterations) and "openssl" not in layers:
        raise WorkflowError("Only an .enc file has `salt` or `iterations`. The other kinds choose their own.")
    if not keys.password and ENCRYPTING.intersection(layers) - ({"pgp"} if keys.recipients else set()):
        needed = "`recipients` or a `password`" if "pgp" in layers and not keys.recipients else "a `password`"
        raise PasswordNeededToLock(f"{quoted(name)} is to be encrypted, which needs {needed}.")
    if keys.recipients:
        _module("pgp").check_recipients(keys)
