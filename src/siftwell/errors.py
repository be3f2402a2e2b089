"""Errors as records: what is wrong, where, and what would settle it."""

from __future__ import annotations

import errno
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Place:
    """A spot in a workflow or a data file."""

    file: str
    line: int | None = None
    step: str | None = None

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        step = f" (step {self.step})" if self.step else ""
        return f"{self.file}{line}{step}"


class SiftwellError(Exception):
    """The run failed. `place` is in the workflow, `data` in the file that was being read."""

    exit_status = 1
    retry = False  # whether the same call may succeed later, with nothing changed

    def __init__(
        self,
        message: str,
        hint: str | None = None,
        *,
        place: Place | None = None,
        data: Place | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.place = place
        self.data = data

    def __str__(self) -> str:
        places = "".join(f"{place}: " for place in (self.place, self.data) if place)
        return f"{places}{self.message}" + (f" {self.hint}" if self.hint else "")

    @property
    def problems(self) -> Sequence[SiftwellError]:
        """The single errors that this one stands for."""
        return [self]

    def to_dict(self) -> dict[str, Any]:
        return {
            "message": self.message,
            "hint": self.hint,
            "workflow": asdict(self.place) if self.place else None,
            "data": {"file": self.data.file, "line": self.data.line} if self.data else None,
        }


class DataError(SiftwellError):
    """A file or a value cannot be used as the workflow asks."""


class WorkflowError(SiftwellError):
    """The workflow or the call is wrong, whatever the data holds."""

    exit_status = 2


class ExternalError(SiftwellError):
    """A database or another outside system failed or refused."""

    def __init__(self, message: str, hint: str | None = None, *, retry: bool = False) -> None:
        super().__init__(message, hint)
        self.hint = f"{hint or ''} Trying again {'may' if retry else 'will not'} help.".strip()
        self.retry = retry


class Overtaken(SiftwellError):
    """What the run was about to change has been changed since it read it. Another attempt would start from that."""

    retry = True


class DiskFull(SiftwellError):
    """Or a quota is used up. Neither the data nor the workflow is at fault."""

    retry = True
    CODES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

    def __init__(self, reason: str, data: Place | None = None) -> None:
        super().__init__(f"{reason.rstrip('.')}.", "Make room on the disk, and try again.", data=data)


class _Several(SiftwellError):
    def __init__(self, problems: Sequence[SiftwellError]) -> None:
        super().__init__(f"There are {len(problems)} problems.")
        self._problems = problems
        self.retry = all(problem.retry for problem in problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self._problems))

    @property
    def problems(self) -> Sequence[SiftwellError]:
        return self._problems


class _SeveralInWorkflow(_Several, WorkflowError):
    pass


class _SeveralInData(_Several, DataError):
    pass


def raise_all(errors: Iterable[SiftwellError]) -> None:
    """Raise one error for all of these, in the workflow's order. Do nothing if there are none."""
    problems = list({str(one): one for error in errors for one in error.problems}.values())
    problems.sort(key=lambda problem: (problem.place and problem.place.line) or 0)
    if len(problems) == 1:
        raise problems[0]
    if any(isinstance(problem, WorkflowError) for problem in problems):
        raise _SeveralInWorkflow(problems)
    if problems:
        raise _SeveralInData(problems)


def quoted(text: str, limit: int = 80) -> str:
    """Show a user's text in a message: short, with control characters spelled out, and without a URL's password."""
    start, _, host = text.rpartition("@")
    if user := re.search(r"://[^:/@\s]*:(?![0-9]+/)", start):
        text = f"{start[: user.end()]}***@{host}"
    return repr(text if len(text) <= limit else text[:limit] + "…")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """Name the closest choice or, if none is close, the choices there are."""
    import difflib

    choices = {name.casefold(): name for name in known}
    if close := difflib.get_close_matches(given.casefold()[:200], choices, n=1):
        return f"Did you mean {quoted(choices[close[0]])}?"
    if not choices:
        return "There are none."
    listed = ", ".join(quoted(name, 40) for name in list(choices.values())[:15])
    return f"The choices are {listed}{', …' if len(choices) > 15 else '.'}"


def unknown(kind: str, given: str, known: Iterable[str]) -> WorkflowError:
    return WorkflowError(f"There is no {kind} {quoted(given)}.", did_you_mean(given, known))
