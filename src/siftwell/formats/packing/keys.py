"""What opens or locks an encrypted file."""

from __future__ import annotations

from dataclasses import dataclass, field

from siftwell.errors import DataError, WorkflowError


class PasswordNeeded(DataError):
    """The file is encrypted, and no password was given. A command may ask for one and try again."""

    def __init__(self, message: str = "The file is encrypted, and no password is given.") -> None:
        super().__init__(message, "Set `password`, or give --password or SIFTWELL_PASSWORD to the command.")


class PasswordNeededToLock(WorkflowError):
    """An output's ending asks for encryption, and there is nothing to encrypt it with."""


@dataclass(frozen=True)
class Keys:
    password: str | None = field(default=None, repr=False)  # or the passphrase of `private_key`
    private_key: bytes | None = field(default=None, repr=False)
    recipients: tuple[bytes, ...] = ()  # public keys
    salt: bytes | None = field(default=None, repr=False)
    iterations: int | None = None

    def needed_password(self) -> str:
        if not self.password:
            raise PasswordNeeded
        return self.password


def wrong_password() -> DataError:
    return DataError("The password is wrong.")


def damaged(kind: str) -> DataError:
    return DataError(f"The {kind} file is cut off or damaged.", "Get a new copy of it.")
