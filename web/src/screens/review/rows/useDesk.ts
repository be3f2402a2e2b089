import type { GridApi, IDatasource } from "ag-grid-community";
import { createContext, use, useMemo, useRef, useState } from "react";
import { client, type Schemas } from "@/api/client";
import { ApiError } from "@/api/errors";
import { notifyError } from "@/ui";
import { type ReviewSet, refreshSets, SET, useSetPath } from "../shared";
import type { Edited, Filter, Row } from "./model";

export const PAGE_ROWS = 100;

export interface Edit {
  row: Row;
  cells: Record<string, string>;
}

/** The state of the editor, and all that it asks of the server. */
export function useNewDesk(set: ReviewSet, filter: Filter) {
  const path = useSetPath(set.code);
  const params = useRef({ path }).current;
  const grid = useRef<GridApi<Row>>(null);
  /** The keys that were typed on a cell before its editor could take them. */
  const early = useRef("");
  const [ticked, setTicked] = useState<Row[] | "all">([]);
  const [focused, setFocused] = useState<Row>();
  const [listing, setListing] = useState<{ total?: number; asOf: number }>();
  const [undoable, setUndoable] = useState<number[]>([]);
  const [failure, setFailure] = useState<unknown>();
  const own = useRef({
    saving: Promise.resolve() as Promise<unknown>,
    versions: new Map<string, number>(),
    listings: 0,
  }).current;

  function query(offset: number, limit: number): Schemas["ReviewQuery"] {
    const sorted = grid.current?.getColumnState().find(({ sort }) => sort);
    return { where: filter, sort: sorted?.colId.split(":")[1], descending: sorted?.sort === "desc", offset, limit };
  }

  async function page(body: Schemas["ReviewQuery"]) {
    const { rows, total, as_of } = (await client.POST(`${SET}/rows`, { params, body })).data as Schemas["ReviewPage"];
    return { rows: rows.map((row): Row => ({ ...row, asOf: as_of })), total: total ?? undefined, asOf: as_of };
  }

  function followFocus() {
    const cell = grid.current?.getFocusedCell();
    setFocused(cell ? grid.current?.getDisplayedRowAtIndex(cell.rowIndex)?.data : undefined);
  }

  // A new source makes the grid start again.
  const source = useMemo<IDatasource>(() => {
    const listed = ++own.listings;
    let counting = false;
    async function count(asOf: number) {
      counting = true;
      const { data: total } = await client
        .POST(`${SET}/count`, { params, body: filter })
        .finally(() => (counting = false));
      if (listed === own.listings) setListing({ total, asOf });
    }
    return {
      async getRows({ startRow, successCallback, failCallback }) {
        try {
          const { rows, total, asOf } = await page(query(startRow, PAGE_ROWS));
          successCallback(rows, total);
          if (listed !== own.listings) return;
          setFailure(undefined);
          followFocus();
          if (startRow === 0 || total !== undefined) setListing((last) => ({ total, asOf: last?.asOf ?? asOf }));
          if (total === undefined && !counting && startRow === 0) await count(asOf);
        } catch (error) {
          if (listed === own.listings) setFailure(error);
          failCallback();
        }
      },
    };
  }, [JSON.stringify(filter)]);

  const [listedFrom, setListedFrom] = useState(source);
  if (listedFrom !== source) {
    setListedFrom(source);
    setTicked([]);
    setListing(undefined);
  }

  /** Rows that no longer match leave the grid. */
  function reload() {
    setTicked([]);
    setListing(undefined);
    grid.current?.setRowCount(grid.current.getDisplayedRowCount(), false);
    grid.current?.refreshInfiniteCache();
    void refreshSets();
  }

  function put(rows: Schemas["ReviewRow"][], which: (before: Row, after: Schemas["ReviewRow"]) => boolean) {
    for (const row of rows) {
      const node = grid.current?.getRowNode(String(row.id));
      if (node?.data && which(node.data, row)) node.updateData({ ...row, asOf: node.data.asOf });
    }
    followFocus();
  }

  /** Edited rows stay where they are, so that the next one does not move away from under the cursor. */
  function show({ change, rows, count }: Edited) {
    if (change) setUndoable((last) => [...last, change]);
    if (count > rows.length) return reload();
    put(rows, () => true);
    void refreshSets();
    // An edit can make other rows repeats, or end that.
    const ids = grid.current?.getRenderedNodes().flatMap(({ data }) => data?.id ?? []) ?? [];
    page({ where: { ids }, limit: ids.length }).then(
      (near) =>
        put(
          near.rows,
          (before, after) =>
            before.version === after.version && JSON.stringify(before.problems) !== JSON.stringify(after.problems),
        ),
      notifyError,
    );
  }

  /** The user has seen their own changes, also those that were still on their way when the next began. */
  function latest({ id, version }: { id: number; version: number }): number {
    const next = own.versions.get(`${id} ${version}`);
    return next ? latest({ id, version: next }) : version;
  }

  async function send(edits: Edit[], preview: boolean): Promise<Edited> {
    const seen = edits.map(({ row, cells }) => ({ row: row.id, version: latest(row), cells }));
    const done = (await client.POST(`${SET}/edits`, { params, body: { edits: seen, preview } })).data as Edited;
    const versions = new Map(seen.map(({ row, version }) => [row, version]));
    if (done.change) for (const { id } of done.rows) own.versions.set(`${id} ${versions.get(id)}`, done.change);
    return done;
  }

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = own.saving.then(work);
    own.saving = done.catch(() => {});
    return done;
  }

  function fail(error: unknown) {
    notifyError(error);
    if (error instanceof ApiError && error.status === 409) reload();
  }

  return {
    ...{ set, params, grid, early, source, filter, failure, listing, focused, followFocus, ticked, setTicked },
    ...{ reload, show, fail, inTurn, undoable },
    rowsFrom: async (offset: number, limit: number) => (await page(query(offset, limit))).rows,
    check: (edit: Edit) => own.saving.then(() => send([edit], true)),
    save: (edits: Edit[]) => inTurn(() => send(edits, false).then(show)),
    async undo(change: number) {
      setUndoable((last) => last.filter((one) => one !== change));
      const request = { params: { path: { ...path, change } } };
      const { data } = await inTurn(() => client.POST(`${SET}/changes/{change}/undo`, request));
      if (data) show({ ...data, change: null });
    },
  };
}

export type Desk = ReturnType<typeof useNewDesk>;
export const DeskContext = createContext<Desk | null>(null);

export function useDesk(): Desk {
  return use(DeskContext) as Desk;
}
