import { MultiSelect } from "@mantine/core";
import { useState } from "react";
import { type Column, isNumeric, kindOf } from "@/grid";
import { DialogForm } from "@/ui";
import type { Aggregate, Grouping } from "./actions";
import { AGGREGATES } from "./workflow";

function offered(column: Column): Aggregate[] {
  const functions: Aggregate["function"][] = ["count_distinct"];
  if (isNumeric(column) || /date|time/.test(kindOf(column))) functions.unshift("min", "max");
  if (isNumeric(column)) functions.unshift("sum", "mean");
  return functions.map((name) => ({ function: name, column: column.name }));
}

export function GroupDialog({ columns, onGroup }: { columns: Column[]; onGroup: (grouping: Grouping) => void }) {
  const [by, setBy] = useState<string[]>([]);
  const [chosen, setChosen] = useState<string[]>([]);
  const aggregates = new Map(columns.flatMap(offered).map((one) => [`${AGGREGATES[one.function]} ${one.column}`, one]));
  async function submit() {
    if (!by.length) throw new Error("Choose a column to group by.");
    onGroup({ kind: "group", by, aggregates: chosen.flatMap((label) => aggregates.get(label) ?? []) });
  }
  return (
    <DialogForm action="Group" onSubmit={submit}>
      <MultiSelect
        label="Group by"
        description="There will be one row for each combination of their values."
        data={columns.map(({ name }) => name)}
        value={by}
        onChange={setBy}
        searchable
        data-autofocus
      />
      <MultiSelect
        label="Figures"
        description="The rows of each group are always counted."
        data={[...aggregates.keys()]}
        value={chosen}
        onChange={setChosen}
        searchable
      />
    </DialogForm>
  );
}
