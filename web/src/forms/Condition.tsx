import { Select } from "@mantine/core";
import { type FieldProps, type Heading, useSurroundings } from "./context";
import classes from "./forms.module.css";
import { PickedList, TextControl } from "./inputs";
import { Problems } from "./Problems";
import { listOf, type Maybe, mappingOf, textOf, withEntry } from "./values";

export const OPERATORS: Record<string, string> = {
  "=": "is",
  "<>": "is not",
  in: "is one of",
  contains: "contains",
  starts_with: "starts with",
  ends_with: "ends with",
  matches: "matches",
  "<": "is less than",
  "<=": "is at most",
  ">": "is more than",
  ">=": "is at least",
  in_range: "is between",
  is_null: "is missing",
  not_null: "is not missing",
};
export const SPELLINGS: Record<string, string> = { "==": "=", "!=": "<>" };
export const ORDERING = ["<", "<=", ">", ">=", "in_range"];

export function isNumeric(columns: Heading[], name: string): boolean {
  return /^(integer|decimal|float)/.test(columns.find((column) => column.name === name)?.type ?? "");
}

function valuesFor(operator: string, values: Maybe): Maybe {
  if (operator.endsWith("null")) return undefined;
  return operator === "in" || operator === "in_range" ? values : listOf(values)[0];
}

export function ConditionField({ value, onChange, path, label }: FieldProps) {
  const { columns } = useSurroundings();
  const condition = mappingOf(value);
  const written = textOf(condition.get("operator"));
  const operator = SPELLINGS[written] ?? written;
  const values = listOf(condition.get("value"));
  const set = (name: string) => (next: Maybe) => onChange(withEntry(condition, name, next));
  // A code such as 12345 in a column of text must stay text, or a stray word in the column would stop the run.
  const numeric = ORDERING.includes(operator) || isNumeric(columns, textOf(condition.get("column")));
  const operand = { shape: { kind: numeric ? "scalar" : "text" }, path: [...path, "value"] } as const;
  const [low = "", high = ""] = values;
  return (
    <div className={classes.lines}>
      <div className={classes.pair}>
        <TextControl
          shape={{ kind: "column" }}
          value={condition.get("column")}
          onChange={set("column")}
          path={[...path, "column"]}
          label={`Column of ${label}`}
        />
        <Select
          aria-label={`Test of ${label}`}
          data={Object.entries(OPERATORS).map(([one, words]) => ({ value: one, label: words }))}
          value={operator}
          allowDeselect={false}
          onChange={(next) =>
            next &&
            onChange(
              withEntry(withEntry(condition, "operator", next), "value", valuesFor(next, condition.get("value"))),
            )
          }
        />
      </div>
      {operator === "in" ? (
        <PickedList {...operand} value={values} onChange={set("value")} label={`Values of ${label}`} />
      ) : operator === "in_range" ? (
        <div className={classes.pair}>
          <TextControl {...operand} value={low} onChange={(next) => set("value")([next ?? "", high])} label="From" />
          <TextControl {...operand} value={high} onChange={(next) => set("value")([low, next ?? ""])} label="To" />
        </div>
      ) : (
        !operator.endsWith("null") && (
          <TextControl {...operand} value={low} onChange={set("value")} label={`Value of ${label}`} fallback="Value" />
        )
      )}
      <Problems path={path} />
    </div>
  );
}
