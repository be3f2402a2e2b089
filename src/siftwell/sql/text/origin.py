"""Where a column of text comes from, and the evidence about its values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from siftwell.errors import Place
from siftwell.sql.expr import Expr, Ref, call, case, joined, op, present, sql
from siftwell.sql.knowledge import Ask, Knowledge, Rows
from siftwell.sql.nodes import Aggregate, Filter, Measure, Node, Project, estimated_rows
from siftwell.sql.relation import Relation, Value
from siftwell.sql.text import spellings
from siftwell.sql.text.reading import PLACEHOLDERS, Reading, read
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import INTEGER, TEXT, Family

FAMILIES: tuple[Family, ...] = ("number", "date", "time", "boolean")
_ENOUGH_WORDS = 20  # so many different words are not strays among numbers
_FEW_ROWS = 2_000_000  # whose distinct values surely fit in memory
_TELLING_START = r"^ *(?:\d\d?[-/.]\d\d?[-/.]|[-+−]?0)"  # what a shape hides: day or month, a leading zero


@dataclass
class Evidence:
    """Values that stand for a column: a sample, or once it is `complete`, one of every shape."""

    values: Counter[str] = field(default_factory=Counter)
    complete: bool = False
    disproved: bool = False  # a value has the right shape and still does not convert, like 30 February
    readings: dict[Family, Reading] = field(default_factory=dict)

    @classmethod
    def of(cls, cells: Iterable[str], *, complete: bool) -> Evidence:
        return cls(Counter(cell.strip(" ") for cell in cells), complete)

    def learn(self, survey: Rows) -> None:
        self.values, self.complete, self.readings = Counter(), True, {}
        for least, most, count in sorted(survey):
            self.values[least.strip(" ")] += count
            self.values[most.strip(" ")] += 0


@dataclass(eq=False)
class Origin:
    """A text column at the place where all its values can be surveyed."""

    node: Callable[[], Node]
    ref: Ref
    gather: Callable[[], Evidence]
    conventions: Conventions = field(default_factory=Conventions)
    locate: Callable[[str], Place] | None = None  # where its file has a given value
    siblings: list[Origin] = field(default_factory=list)  # the columns of its file that the plan relies on
    conversions: dict[tuple[Ref, Reading], list[Ref]] = field(default_factory=dict, init=False)  # for later steps

    @property
    def evidence(self) -> Evidence:
        return self.gather()

    @property
    def settled(self) -> bool:
        return self.evidence.complete

    def reading(self, family: Family) -> Reading:
        evidence = self.evidence
        if family not in evidence.readings:
            evidence.readings[family] = read(family, evidence.values, self.conventions)
        reading = evidence.readings[family]
        strays = reading.strays or int(evidence.disproved)
        return replace(reading, strays=strays, open_mark=reading.open_mark and not evidence.complete)

    @property
    def likeliest(self) -> Reading:
        """The reading that fits the most values."""
        readings = []
        for family in FAMILIES:
            readings.append(self.reading(family))
            if readings[-1].fitting > readings[-1].strays:  # no other can fit more
                break
        return max(readings, key=lambda reading: reading.fitting)

    @property
    def surely_text(self) -> bool:
        """Whether no further values could make this a column of numbers or dates."""
        reading = self.likeliest
        if reading.codes or self.settled:
            return not reading.prevails or reading.type.family == "boolean"
        words = (value for value in self.evidence.values if not any(map(str.isdigit, value)) or not reading.fitting)
        return not reading.prevails and sum(1 for _ in words) >= _ENOUGH_WORDS

    def pattern(self, *families: Family) -> str:
        """Every spelling that could belong to one of these families."""
        format = self.conventions.date_format
        patterns = {
            "number": spellings.ANY_NUMBER,
            "date": spellings.ANY_DATE + (f"|{spellings.format_pattern(format)}" if format else ""),
            "time": spellings.ANY_TIME,
            "boolean": spellings.BOOLEAN_PROOF,
        }
        return spellings.padded("|".join(patterns[family] for family in families))

    def alarm(self, value: Expr, knowledge: Knowledge) -> Expr:
        """An expression for a value which shows that the evidence does not tell the whole story."""
        if self not in self.siblings:
            self.siblings.append(self)
        return knowledge.alarm(value, self._learn)

    def _learn(self, value: str, ask: Ask) -> None:
        if self.settled:
            self.evidence.disproved = True
            return
        # One misleading column is bad luck. After a second, one pass for all beats a pass for each.
        origins = [self]
        if any(sibling.settled for sibling in self.siblings) or len(self.siblings) > _ENOUGH_WORDS:
            origins = [sibling for sibling in self.siblings if not sibling.settled]
        for origin, survey in zip(origins, ask([origin._survey() for origin in origins]), strict=True):
            origin.evidence.learn(survey)

    def _survey(self) -> Relation:
        """The least and greatest value of each shape, and its count. All placeholders are one, and all words."""
        digits = call("translate", self.ref, "012345678", "9" * 9)
        telling = sql("({0} || {1})", op("first_match", self.ref, _TELLING_START), digits)
        shape, least, most, count = Ref(), Ref(), Ref(), Ref()
        cells: Node = Filter(self.node(), present(self.ref))
        rows = sql("count(*)")
        if estimated_rows(cells) <= _FEW_ROWS:  # counting a value costs far less than finding its shape
            cells = Aggregate(cells, (self.ref,), {(times := Ref()): Measure(rows)})
            rows = call("sum", times)
        word = call("lower", call("trim", self.ref))
        placeholder = sql("({0} IN {1})", word, joined(", ", PLACEHOLDERS))
        shapes = case([(op("fits", self.ref, self.pattern(*FAMILIES)), telling), (placeholder, "-")], "")
        shaped = Project(cells, {shape: shapes})
        measures = {
            least: Measure(call("min", self.ref)),
            most: Measure(call("max", self.ref)),
            count: Measure(rows),
        }
        columns = {"least": Value(least, TEXT), "most": Value(most, TEXT), "count": Value(count, INTEGER)}
        return Relation(Aggregate(shaped, (shape,), measures), columns)
