import type { Schemas } from "@/api/client";
import type { Column, ReviewSet } from "../shared";

/** `handle` tells a column from the others before it has an id or a name. */
export type DraftColumn = Column & { handle: number };

export interface Draft extends Omit<ReviewSet["definition"], "columns" | "key" | "batch_by"> {
  columns: DraftColumn[];
  key: number[];
  batchBy?: number;
  members: ReviewSet["members"];
}

export interface PartProps {
  draft: Draft;
  change: (to: Partial<Draft>) => void;
  /** The set as it is saved, unless it is new. */
  set?: ReviewSet;
}

let handles = 0;

export function newColumn(given: Partial<Column> = {}): DraftColumn {
  const usual = {
    id: 0,
    name: "",
    code: "",
    heading: null,
    former_type: null,
    description: "",
    editable: true,
    lookup: null,
  };
  return { ...usual, type: "string", visibility: "visible", ...given, handle: --handles };
}

export function emptyDraft(): Draft {
  return {
    name: "",
    description: "",
    retention_days: 30,
    own_approval: true,
    columns: [newColumn()],
    key: [],
    members: [],
  };
}

export function draftOf({ definition: { batch_by, ...definition }, members }: ReviewSet): Draft {
  const columns = definition.columns.map((column) => ({ ...column, handle: column.id }));
  const handle = (code: string | null) => columns.find((column) => column.code === code)?.handle;
  return {
    ...definition,
    columns,
    members,
    key: definition.key.flatMap((code) => handle(code) ?? []),
    batchBy: handle(batch_by),
  };
}

export function settingsOf({ members, batchBy, columns, key, ...rest }: Draft): Schemas["ReviewSettings"] {
  const name = (handle?: number) => columns.filter((one) => one.handle === handle).map((one) => one.code || one.name);
  const definition = {
    ...rest,
    columns: columns.map(({ handle: _, ...column }) => column),
    key: key.flatMap(name),
    batch_by: name(batchBy)[0] ?? null,
  };
  return { definition, members };
}
