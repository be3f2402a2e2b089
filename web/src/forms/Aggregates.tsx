import { Select } from "@mantine/core";
import { useState } from "react";
import { isNumeric } from "./Condition";
import { COLUMN, unquoted } from "./checks";
import { MapField } from "./collections";
import { quotedColumn } from "./completion";
import { type FieldProps, useSurroundings } from "./context";
import { FormulaControl } from "./Formula";
import classes from "./forms.module.css";
import { TextControl } from "./inputs";
import { Problems } from "./Problems";
import type { Shape } from "./shapes";
import { type Maybe, textOf } from "./values";

const ROWS = "count(*)";
const FUNCTIONS: Record<string, string> = {
  sum: "Sum of",
  mean: "Average of",
  median: "Median of",
  min: "Least",
  max: "Greatest",
  count: "Count of filled",
  count_distinct: "Count of distinct",
  first: "First",
  last: "Last",
};
const KINDS = Object.entries({ rows: "Count of rows", ...FUNCTIONS, formula: "Formula" }).map(([value, label]) => ({
  value,
  label,
}));
const CALL = new RegExp(String.raw`^(${Object.keys(FUNCTIONS).join("|")})\(${COLUMN}\)$`);

function parsed(value: Maybe): { kind: string; column?: string } {
  const [, kind, column] = CALL.exec(textOf(value)) ?? [];
  return kind && column ? { kind, column: unquoted(column) } : { kind: value === ROWS ? "rows" : "formula" };
}

function nameFor(value: Maybe): string {
  const { kind, column } = parsed(value);
  return kind === "formula" ? "" : column === undefined ? kind : `${kind} ${column}`;
}

/** Counts, sums and their kin need no formula. The workflow holds only the formula. */
export function AggregatesField(props: FieldProps) {
  const shape = props.shape as Extract<Shape, { kind: "map" }>;
  return <MapField {...props} shape={shape} Item={Aggregate} fresh={ROWS} nameFor={nameFor} />;
}

function Aggregate(props: FieldProps) {
  const { value, onChange, path, label } = props;
  const { columns } = useSurroundings();
  const [byHand, setByHand] = useState(false);
  const { kind, column } = byHand ? { kind: "formula", column: undefined } : parsed(value);
  const build = (name: string, of: string) => onChange(name === "rows" ? ROWS : `${name}(${quotedColumn(of)})`);

  function choose(next: string | null) {
    setByHand(next === "formula");
    if (next && next !== "formula")
      build(next, column ?? columns.findLast(({ name }) => isNumeric(columns, name))?.name ?? "");
  }

  return (
    <div className={classes.lines}>
      <div className={classes.pair}>
        <Select aria-label={`Kind of ${label}`} data={KINDS} value={kind} allowDeselect={false} onChange={choose} />
        {column !== undefined && (
          <TextControl
            shape={{ kind: "column" }}
            value={column}
            onChange={(next) => build(kind, textOf(next))}
            path={path}
            label={`Column of ${label}`}
            plainly
          />
        )}
      </div>
      {kind === "formula" && (
        <div onFocusCapture={() => setByHand(true)}>
          <FormulaControl {...props} />
        </div>
      )}
      <Problems path={path} />
    </div>
  );
}
