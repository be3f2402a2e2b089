import { type Action, type Aggregate, type Change, changesOf } from "./actions";
import type { Test } from "./tests";

export interface Origin {
  kind: "dataset" | "view";
  name: string;
}

type Settings = Record<string, unknown>;

export const AGGREGATES: Record<Aggregate["function"], string> = {
  sum: "sum",
  mean: "mean",
  min: "least",
  max: "greatest",
  count_distinct: "distinct",
};

/** In a workflow, `$${` stands for a literal `${`. */
function literally<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_, item) =>
    typeof item === "string" ? item.replaceAll(/\$\{[^{}]*\}/g, (found) => `$${found}`) : item,
  );
}

function unused(name: string, taken: string[]): string {
  const names = taken.map((one) => one.trim().toLowerCase());
  let free = name;
  for (let number = 2; names.includes(free); number++) free = `${name}_${number}`;
  return free;
}

class Chain {
  readonly steps: Record<string, Settings> = {};
  port = "";

  add(name: string, type: string, settings: Settings, port?: string): void {
    const step = unused(name, Object.keys(this.steps));
    this.steps[step] = { type, ...(this.port && { input: this.port }), ...settings };
    this.port = port ? `${step}.${port}` : step;
  }

  /** Removing takes the failing side of a split, which, unlike `<>`, keeps the rows whose value is missing. */
  test(kind: "keep" | "remove", { column, of, conditions, combine }: Test): void {
    const suffix = of ? " (tested)" : "";
    if (of) this.add("measure", "transform", literally({ each: { columns: [column], formula: of, suffix } }));
    const settings = literally({ conditions: conditions.map((one) => ({ column: column + suffix, ...one })), combine });
    if (kind === "keep") this.add("keep", "filter", settings);
    else this.add("remove", "split", settings, "failing");
    if (of) this.add("tidy", "transform", literally({ drop: [column + suffix] }));
  }

  change(change: Change): void {
    if (change.kind === "sort") {
      const by = [`${change.column} ${change.descending ? "desc" : "asc"}`];
      this.add("sorted", "sort", literally({ by, non_numeric: "last" }));
    } else if (change.kind === "group") {
      const each = change.aggregates.map((one) => ({
        columns: [one.column],
        formula: `${one.function}(value)`,
        prefix: `${AGGREGATES[one.function]} `,
      }));
      const aggregates = { [unused("rows", change.by)]: "count(*)" };
      this.add("grouped", "group", literally({ by: change.by, aggregates, ...(each.length > 0 && { each }) }));
    } else if (change.kind === "validate") {
      const groups = change.groups.filter(({ name }) => change.rules.some(({ group }) => group === name));
      this.add("rules", "validate", { groups, rules: change.rules }, change.show);
    } else {
      this.test(change.kind, change.test);
    }
  }
}

/** The workflow that does what the user did, and the port at which its rows come out. */
export function workflowOf({ kind, name }: Origin, actions: Action[]) {
  const chain = new Chain();
  chain.add("rows", "source", literally({ [kind]: name }));
  for (const change of changesOf(actions)) chain.change(change);
  return { document: JSON.stringify({ version: 1, steps: chain.steps }), port: chain.port };
}
