"""Refreshes datasets before a run reads them, where the dataset, the step and the run all allow it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from siftwell.catalog.spaces import split
from siftwell.errors import SiftwellError, quoted
from siftwell.steps.context import REFRESHING, Context, Intake, StartAgain, tell
from siftwell.steps.findings import Note


@dataclass
class _Asker:
    """A source step of the run. The steps inside a view have no say."""

    allows: bool
    goes_on: bool
    space: str | None
    outcomes: dict[str, str | SiftwellError] = field(default_factory=dict)


class Refreshing:
    """`refresh` takes a space and a dataset, and says what it did."""

    def __init__(self, refresh: Callable[[str | None, str], str], intake: Intake) -> None:
        self._refresh, self._intake = refresh, intake
        self._settled = dict(intake.taken)  # by an earlier attempt, whose batches these steps read again
        self._outcomes: dict[Hashable, str | SiftwellError] = {}
        self._seen: set[Hashable] = set()
        self._asker: _Asker | None = None

    @contextmanager
    def around(self, context: Context, *, allows: bool, goes_on: bool) -> Iterator[None]:
        """Around the building of a source step."""
        if self._asker:
            yield
            return
        asker = self._asker = _Asker(allows, goes_on, context.space)
        try:
            yield
        finally:
            self._asker = None
            failures = [one for one in asker.outcomes.values() if isinstance(one, SiftwellError)]
            if failures and not goes_on:
                with context.at("auto_refresh"):
                    raise failures[0]
        said = [one if isinstance(one, str) else f"Went on with the old rows. {one}" for one in asker.outcomes.values()]
        notes = [Note(context.step, text) for text in dict.fromkeys(said)]
        tell(context, lambda findings: findings.notes.extend(notes))

    def before_reading(self, context: Context, dataset: str, key: Hashable) -> None:
        if self._asker and self._asker.allows and context.step not in self._settled:
            if key not in self._outcomes:
                self._outcomes[key] = self._attempt(context.space, dataset)
                if key in self._seen:
                    self._seen.clear()
                    for step in self._intake.taken.keys() - self._settled.keys():
                        del self._intake.taken[step]
                    raise StartAgain
            outcome = self._outcomes[key]
            self._asker.outcomes[repr(key)] = outcome if _same(context.space, self._asker.space) else _sealed(outcome)
            if isinstance(outcome, SiftwellError) and not self._asker.goes_on:
                raise SiftwellError("The refresh failed.")  # `around` says why, outside any view
        self._seen.add(key)

    def _attempt(self, space: str | None, dataset: str) -> str | SiftwellError:
        try:
            return self._refresh(space, dataset)
        except SiftwellError as error:
            failure = SiftwellError(f"The dataset {quoted(dataset)} could not be refreshed. {error}")
            failure.retry = error.retry
            return failure


def of(context: Context) -> Refreshing | None:
    """None unless the run allows refreshing."""
    return context.shared(REFRESHING, lambda: None)


def _same(first: str | None, second: str | None) -> bool:
    return [part.casefold() for part in split(first)] == [part.casefold() for part in split(second)]


def _sealed(outcome: str | SiftwellError) -> str | SiftwellError:
    """Another space's datasets, systems and values are none of this one's business."""
    if isinstance(outcome, str):
        return "The datasets behind the view were refreshed, as far as they allow it."
    failure = SiftwellError("A dataset behind the view could not be refreshed.", "Its own space can see why.")
    failure.retry = outcome.retry
    return failure
