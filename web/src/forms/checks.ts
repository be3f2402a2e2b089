/** Common rules, to and from their formulas. The workflow holds only the formula. */

import { quotedColumn } from "./completion";
import { isNumber } from "./values";

export interface Check {
  /** It ends the rule's name. */
  kind: string;
  label: string;
  /** `@` is the column, `#` a value to compare with, `§` a text, and `…` a list of values. */
  template: string;
  operands?: string[];
}

export const CHECKS: Check[] = [
  { kind: "present", label: "is not missing", template: "@ is not null" },
  { kind: "unique", label: "is unique", template: "is_unique(@)" },
  { kind: "known", label: "is one of", template: "@ in (…)" },
  { kind: "allowed", label: "is none of", template: "@ not in (…)" },
  { kind: "in_range", label: "is between", template: "@ between # and #", operands: ["From", "To"] },
  { kind: "at_least", label: "is at least", template: "@ >= #", operands: ["Least"] },
  { kind: "at_most", label: "is at most", template: "@ <= #", operands: ["Most"] },
  { kind: "length", label: "has the length", template: "length(@) = #", operands: ["Characters"] },
  { kind: "fits", label: "is no longer than", template: "length(@) <= #", operands: ["Characters"] },
  { kind: "email", label: "looks like an e-mail", template: String.raw`matches(@, '^[^@ ]+@[^@ ]+\.[A-Za-z]+$')` },
  { kind: "shape", label: "matches a pattern", template: "matches(@, §)", operands: ["Regular expression"] },
  { kind: "number", label: "is a number", template: "is_number(@)" },
  { kind: "date", label: "is a date", template: "is_date(@)" },
  { kind: "past", label: "is not in the future", template: "cast(@ as date) <= today()" },
  { kind: "iban", label: "is an IBAN", template: "is_iban(@)" },
  { kind: "card", label: "is a card number", template: "is_card(@)" },
];

export interface Built {
  check: Check;
  column: string;
  values: string[];
}

const TEXT = "'(?:[^']|'')*'";
const PARAMETER = String.raw`\$\{[^{}]*\}`;
const VALUE = String.raw`(?:date )?${TEXT}|-?\d+(?:\.\d+)?|${PARAMETER}`;
const HOLES: Record<string, string> = {
  "#": `(${VALUE})`,
  "§": `(${TEXT}|${PARAMETER})`,
  "…": `((?:(?:${VALUE})(?:, (?:${VALUE}))*)?)`,
};

export const COLUMN = String.raw`("(?:[^"]|"")*"|[A-Za-z_]\w*)`;

function pattern({ template }: Check): RegExp {
  const escaped = template.replace(/[\\^$.+()[\]]/g, "\\$&");
  return new RegExp(`^${escaped.replace(/[#§…]/g, (hole) => HOLES[hole] ?? "").replace("@", () => COLUMN)}$`);
}

export function unquoted(text: string): string {
  const [, quote, inner] = /^(?:date )?(["'])(.*)\1$/s.exec(text) ?? [];
  return quote && inner !== undefined ? inner.replaceAll(quote + quote, quote) : text;
}

export function builtFrom(formula: string): Built | undefined {
  for (const check of CHECKS) {
    const [, column, ...parts] = pattern(check).exec(formula) ?? [];
    if (column === undefined) continue;
    const values = check.template.includes("…") ? (parts[0]?.match(new RegExp(VALUE, "g")) ?? []) : parts;
    return { check, column: unquoted(column), values: values.map(unquoted) };
  }
}

function literal(text: string, typed: boolean): string {
  if (new RegExp(`^${PARAMETER}$`).test(text) || (typed && isNumber(text))) return text;
  return `${typed && /^\d{4}-\d\d-\d\d$/.test(text) ? "date " : ""}'${text.replaceAll("'", "''")}'`;
}

/** `numeric` says whether the column is. In a list for any other, `12345` is a text. */
export function formulaOf({ check, column, values }: Built, numeric: boolean): string {
  const left = [...values];
  const first = check.template.indexOf("@");
  return check.template.replace(/[@#§…]/g, (hole, index) => {
    if (hole === "@") return index === first ? quotedColumn(column) : hole;
    if (hole === "…") return values.map((value) => literal(value, numeric)).join(", ");
    return literal(left.shift() ?? "", hole === "#");
  });
}

export function nameOf({ check, column }: Built): string {
  return `${column.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_")}_${check.kind}`;
}
