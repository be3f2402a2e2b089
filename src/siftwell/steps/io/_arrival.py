"""What a load brings that its dataset does not have yet."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from siftwell.datasets.batches import Content
from siftwell.datasets.hashing import combined, content_hash
from siftwell.errors import counted, quoted
from siftwell.formats.reader import Reader


@dataclass(frozen=True)
class Arrival:
    """Of one unpacked file the hash is still to come, since it is computed beside the load."""

    reader: Reader
    contents: tuple[Content, ...] = ()
    note: str | None = None

    @property
    def content_hash(self) -> str | None:
        return combined(list({hash for hash, _ in self.contents})) if self.contents else None


def arrival(reader: Reader, path: Path | None, held: Callable[[], Collection[Content]], *, again: bool) -> Arrival:
    """Files are known by their unpacked bytes, since packing or encrypting one twice gives two different files."""
    if not any(part.content for part in reader.parts) or (path and reader.content == path):
        return Arrival(reader)
    known = {part.content: part.content_hash for part in reader.parts if part.content}
    hashes = {file: hash() if hash else content_hash(file) for file, hash in known.items()}
    contents = {part: (hashes[part.content], part.sheet) for part in reader.parts if part.content}
    seen, fresh = set(held()), []
    for part, content in contents.items():
        if content not in seen:
            seen.add(content)
            fresh.append(part)
    if again or len(fresh) in (0, len(contents)):  # if none is new, publishing names the batch that has them
        return Arrival(reader, tuple(contents.values()))
    from siftwell.formats.several import SeveralReader

    left = [part for part in contents if part not in fresh]
    example = quoted(Path(left[0].file).name)
    note = f"Left out {counted(len(left), 'file')} that the dataset would have twice, such as {example}."
    return Arrival(SeveralReader(reader.file, fresh), tuple(map(contents.__getitem__, fresh)), note)
