import { type Icon, IconArrowBackUp, IconCheck, IconPencilCheck, IconRestore, IconTrash } from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import { type Column, hasRole, type ReviewSet, type SetRole, STATUSES, type Status } from "../shared";

/** `asOf` says how late the page is that it came from. */
export type Row = Schemas["ReviewRow"] & { asOf: number };
export type Filter = Schemas["ReviewFilter"];
export type Selection = Schemas["ReviewSelection"];
export type Edited = Schemas["ReviewEdited"];

export interface RowAction {
  name: Schemas["ReviewAct"]["action"];
  label: string;
  icon: Icon;
  role: SetRole;
  from: Status[];
  deleted?: boolean;
}

export const OPEN: Status[] = ["new", "edited"];

const ACTIONS: RowAction[] = [
  { name: "approve", label: "Approve", icon: IconCheck, role: "approver", from: OPEN },
  { name: "unapprove", label: "Unapprove", icon: IconArrowBackUp, role: "approver", from: ["approved"] },
  { name: "mark_edited", label: "Mark as edited", icon: IconPencilCheck, role: "editor", from: ["new"] },
  { name: "mark_new", label: "Mark as new", icon: IconArrowBackUp, role: "editor", from: ["edited"] },
  { name: "delete", label: "Delete", icon: IconTrash, role: "editor", from: OPEN, deleted: false },
  { name: "restore", label: "Restore", icon: IconRestore, role: "editor", from: OPEN, deleted: true },
];

export function actionsIn(set: ReviewSet): RowAction[] {
  return ACTIONS.filter(({ role }) => hasRole(set, role));
}

export function appliesTo({ from, deleted }: RowAction, row: Row): boolean {
  return from.includes(row.status) && (deleted ?? row.deleted) === row.deleted;
}

/** The matching rows to which the action applies, unless there can be none. */
export function narrowed({ from, deleted }: RowAction, filter: Filter): Filter | undefined {
  const statuses = (filter.statuses ?? STATUSES).filter((status) => from.includes(status));
  const flag = filter.deleted ?? deleted;
  return statuses.length && (deleted ?? flag) === flag ? { ...filter, statuses, deleted: flag } : undefined;
}

export function selectionOf(rows: Row[]): Selection {
  return { rows: rows.map(({ id }) => id), as_of: Math.min(...rows.map(({ asOf }) => asOf)) };
}

export function errorsOf({ problems, deleted }: Schemas["ReviewRow"]) {
  return deleted ? [] : problems.filter(({ accepted }) => !accepted);
}

export function isEditable(set: ReviewSet, column: Column, row?: Row): boolean {
  return hasRole(set, "editor") && column.editable && !!row && OPEN.includes(row.status) && !row.deleted;
}

export function shownColumns({ definition }: ReviewSet): Column[] {
  return definition.columns.filter(({ visibility }) => visibility !== "always_hidden");
}

/** Cells as a spreadsheet copies them: tabs between them, and quotes around those with a tab or a line break. */
export function pastedCells(text: string): string[][] {
  const lines: string[][] = [[]];
  const cells = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/gy;
  for (const [, quoted, plain = "", end] of text.replaceAll(/\r\n?/g, "\n").replace(/\n$/, "").matchAll(cells)) {
    const bare = quoted !== undefined && !/[\t\n"]/.test(quoted);
    lines.at(-1)?.push(bare ? `"${quoted}"` : (quoted?.replaceAll('""', '"') ?? plain));
    if (!end) break;
    if (end === "\n") lines.push([]);
  }
  return lines;
}
