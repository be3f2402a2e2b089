"""Users' passwords, which are kept only as Argon2 hashes."""

import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from argon2.low_level import Type, hash_secret_raw

from siftwell.errors import WorkflowError

SHORTEST, LONGEST = 10, 500

_hasher = PasswordHasher()
_at_once = threading.Semaphore(2)  # each hash takes 64 MB


def require_good(password: str) -> None:
    if not SHORTEST <= len(password) <= LONGEST:
        raise WorkflowError(f"A password has {SHORTEST} to {LONGEST} characters.", "A few words make a good one.")


def hashed(password: str) -> str:
    require_good(password)
    with _at_once:
        return _hasher.hash(_bytes(password))


def matches(password: str, stored: str | None) -> bool:
    """It takes as long without a stored hash, so that the time does not tell who has an account."""
    try:
        with _at_once:
            return _hasher.verify(stored or _decoy(), _bytes(password)) and stored is not None
    except VerificationError:
        return False


def derived_key(passphrase: str, salt: bytes) -> bytes:
    """Exported files depend on these costs, which are RFC 9106's second choice."""
    with _at_once:
        return hash_secret_raw(_bytes(passphrase), salt, 3, 65536, 4, 32, Type.ID)


@cache
def _decoy() -> str:
    return _hasher.hash("")


def _bytes(password: str) -> bytes:
    # Keyboards differ in how they spell an accented letter.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
