import { type Column, kindOf } from "@/grid";

export interface Condition {
  operator: "=" | "<" | "<=" | ">" | ">=" | "is_null" | "contains";
  value?: string | number | boolean;
}

/** A test of one column. Values are only ever in its conditions, so none is read as a formula. */
export interface Test {
  column: string;
  /** What it says of the column, such as `is “DE”`. */
  says: string;
  /** One of our own formulas over `value`, whose result is tested instead of the column. */
  of?: string;
  conditions: Condition[];
  combine?: "or";
}

export function quoted(value: string): string {
  return `“${value.length > 40 ? `${value.slice(0, 39)}…` : value}”`;
}

export function isValue(column: Column, value: string | null): Test {
  if (value === null) return { column: column.name, says: "is missing", conditions: [{ operator: "is_null" }] };
  const kind = kindOf(column);
  return {
    column: column.name,
    says: `is ${kind === "text" ? quoted(value) : value.slice(0, 40)}`,
    of: kind === "list" || kind === "record" ? "text(value)" : undefined,
    conditions: [{ operator: "=", value }],
  };
}

export function compares(column: Column, operator: "<=" | ">=", value: string): Test {
  const says = `is at ${operator === "<=" ? "most" : "least"} ${value}`;
  return { column: column.name, says, conditions: [{ operator, value }] };
}

export function contains(column: Column, value: string): Test {
  return { column: column.name, says: `contains ${quoted(value)}`, conditions: [{ operator: "contains", value }] };
}
