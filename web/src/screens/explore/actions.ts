import type { Column, Row, Sort } from "@/grid";
import { counted } from "@/ui";
import { isValue, type Test } from "./tests";

export interface Aggregate {
  function: "sum" | "mean" | "min" | "max" | "count_distinct";
  column: string;
}

/** The settings of a `validate` step, as a profile suggests them. */
export interface Rules {
  groups: { name: string }[];
  rules: { name: string; group: string; check: string; description: string }[];
}

export type Grouping = { kind: "group"; by: string[]; aggregates: Aggregate[] };

/** What becomes steps of a workflow. */
export type Change =
  | { kind: "keep" | "remove"; test: Test }
  | ({ kind: "sort" } & Sort)
  | Grouping
  | ({ kind: "validate"; show: "all" | "failing" } & Rules);

/** Something that the user did. `drill` goes from a group back to its rows. */
export type Action = Change | { kind: "drill"; keys: Test[] };

/** Drilling down sets aside the grouping and all that was done to the groups. */
export function changesOf(actions: Action[]): Change[] {
  const changes: Change[] = [];
  for (const action of actions) {
    if (action.kind !== "drill") changes.push(action);
    else {
      changes.splice(changes.findLastIndex(({ kind }) => kind === "group"));
      changes.push(...action.keys.map((test) => ({ kind: "keep" as const, test })));
    }
  }
  return changes;
}

/** The way to the rows for which this one stands, if it is a group. */
export function drillInto(actions: Action[], columns: Column[], { cells, cut }: Row): Action | undefined {
  const by = changesOf(actions).findLast((change) => change.kind === "group")?.by;
  const keys = columns.flatMap((column, index) =>
    by?.includes(column.name) && !cut?.includes(index) ? isValue(column, cells[index] ?? null) : [],
  );
  return keys.length === by?.length ? { kind: "drill", keys } : undefined;
}

export function sortOf(actions: Action[]): Sort | undefined {
  const last = changesOf(actions).findLast(({ kind }) => kind === "sort" || kind === "group");
  return last?.kind === "sort" ? last : undefined;
}

/** A sort takes the place of one just before it. */
export function followedBy(actions: Action[], action: Action): Action[] {
  const replaces = action.kind === "sort" && actions.at(-1)?.kind === "sort";
  return [...(replaces ? actions.slice(0, -1) : actions), action];
}

/** These decide which columns there are, so what came after cannot stay without them. */
export function carriesTheRest({ kind }: Action): boolean {
  return kind === "group" || kind === "drill" || kind === "validate";
}

export function without(actions: Action[], action: Action): Action[] {
  const index = actions.indexOf(action);
  return carriesTheRest(action) ? actions.slice(0, index) : actions.toSpliced(index, 1);
}

export function described(action: Action): string {
  const said = ({ column, says }: Test) => `${column} ${says}`;
  switch (action.kind) {
    case "keep":
      return `Keep rows where ${said(action.test)}`;
    case "remove":
      return `Remove rows where ${said(action.test)}`;
    case "sort":
      return `Sort by ${action.column}${action.descending ? ", descending" : ""}`;
    case "group":
      return `Group by ${action.by.join(", ")}`;
    case "drill":
      return `Rows of the group where ${action.keys.map(said).join(" and ")}`;
    case "validate": {
      const rules = action.rules.length === 1 ? action.rules[0]?.name : counted(action.rules.length, "rule");
      return action.show === "all" ? `Check ${rules}` : `Keep rows that fail ${rules}`;
    }
  }
}
