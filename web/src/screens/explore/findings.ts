import type { Schemas } from "@/api/client";
import { type Column, kindOf } from "@/grid";
import { number } from "@/ui";
import { type Condition, isValue, quoted, type Test } from "./tests";

export type Figures = Schemas["ColumnFigures"];

export interface Finding {
  label: string;
  test: Test;
}

interface Family {
  noun: string;
  kinds: string[];
  /** The value as one of the family, or missing. */
  read: string;
  /** The same on the scale of the profile's fences. */
  size: string;
}

// As in a profile, a leading zero or plus makes digits a code.
const NUMBER = String.raw`case when not matches(value, '^\s*(\+|-?0\d+(\.\d+)?\s*$)') then try_number(value) end`;

const FAMILIES: Family[] = [
  { noun: "number", kinds: ["integer", "decimal", "float"], read: NUMBER, size: `float(${NUMBER})` },
  { noun: "date", kinds: ["date", "datetime"], read: "try_datetime(value)", size: "epoch(try_datetime(value))" },
  { noun: "time", kinds: ["time"], read: "try_time(value)", size: "seconds_between(time('00:00'), try_time(value))" },
  { noun: "boolean", kinds: ["boolean"], read: "try_boolean(value)", size: "" },
];

/** For each figure of a column's profile, the test that finds the rows behind it. */
export class Behind {
  private readonly family: Family | undefined;

  constructor(
    private readonly column: Column,
    private readonly figures: Figures,
  ) {
    this.family = FAMILIES.find(({ kinds }) => kinds.includes(figures.type));
  }

  private test(says: string, of: string | undefined, ...conditions: Condition[]): Test {
    return { column: this.column.name, says, of, conditions };
  }

  private where(says: string, formula: string): Test {
    return this.test(says, formula, { operator: "=", value: true });
  }

  private get read(): string | undefined {
    return kindOf(this.column) === "text" ? this.family?.read : undefined;
  }

  value(value: string | null): Test {
    return isValue(this.column, value);
  }

  /** A value that the profile spells plainly, such as the least, however the rows spell it. */
  size(value: string): Test {
    return this.read ? this.test(`is ${value}`, this.read, { operator: "=", value }) : this.value(value);
  }

  format(format: string): Test {
    return this.test(`has the format ${quoted(format)}`, "format_of(value)", { operator: "=", value: format });
  }

  length(length: number): Test {
    return this.test(`has a length of ${length}`, "length(text(value))", { operator: "=", value: length });
  }

  repeated(): Test {
    return this.where("repeats", "value is not null and not is_unique(value)");
  }

  bin({ start, end }: Schemas["Bin"]): Test {
    const lengths = this.figures.histogram_of === "length";
    const conditions: Condition[] = [];
    if (start) conditions.push({ operator: ">=", value: start });
    // The last bin of a day ends at a time that no clock shows.
    if (end && !end.startsWith("24:")) conditions.push({ operator: "<", value: end });
    const range = [start && `from ${start}`, end && `below ${end}`].filter(Boolean).join(" to ");
    return this.test(
      `${lengths ? "has a length" : "is"} ${range}`,
      lengths ? "length(text(value))" : this.read,
      ...conditions,
    );
  }

  /** What a reader should look at first. */
  findings(): Finding[] {
    const { figures, family } = this;
    const found: Finding[] = [];
    const add = (rows: number | undefined, what: string, test: Test) => {
      if (rows) found.push({ label: `${number(rows)} ${what}`, test });
    };
    if (family) {
      const fitting = family.kinds.reduce((sum, kind) => sum + (figures.types[kind] ?? 0), 0);
      const strays = this.where(`is not a ${family.noun}`, `value is not null and (${family.read}) is null`);
      add(figures.rows - figures.missing - fitting, `not a ${family.noun}`, strays);
    }
    add(figures.blank, "blank", this.where("is blank", "value is not null and is_blank(value)"));
    add(figures.padded, "padded", this.where("is padded", "not is_blank(value) and text(value) <> trim(value)"));
    if (family && figures.fences) {
      const [low, high] = figures.fences;
      const size = this.read || family.noun !== "number" ? family.size : "float(value)";
      const outside = this.test("is an outlier", size, { operator: "<", value: low }, { operator: ">", value: high });
      add(figures.outlier_rows, "outlying", { ...outside, combine: "or" });
    }
    for (const { value, rows } of figures.placeholders.slice(0, 3)) {
      add(rows, `× ${quoted(value)}`, this.value(value));
    }
    return found;
  }
}
