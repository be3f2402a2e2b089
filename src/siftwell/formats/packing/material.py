"""OpenPGP keys on their way into the key store."""

from __future__ import annotations

from dataclasses import replace

import pysequoia

from siftwell.access.keys import Material
from siftwell.errors import WorkflowError
from siftwell.formats.packing.keys import Keys
from siftwell.formats.packing.pgp import check_recipients, unlocked


def completed(given: Material) -> Material:
    """Checked, and with the public half of a private key."""
    if given.private_key:
        found = unlocked(given.private_key.encode(errors="replace"), given.password or None)
        halves = [str(pysequoia.Tsk.from_bytes(key).extract_certificate()) for key, _ in found if key]
        return replace(given, public_key="".join(halves))
    # Written anew, so that a private key pasted here by mistake is never shown.
    recipients = check_recipients(Keys(recipients=(given.public_key.encode(errors="replace"),)))
    if given.password:
        raise WorkflowError("A public key has no password.")
    return replace(given, public_key="".join(map(str, recipients)))


def generated(name: str) -> Material:
    key = pysequoia.Tsk.generate(name.encode(errors="replace").decode(), validity_seconds=None)
    return Material(private_key=str(key), public_key=str(key.extract_certificate()))
