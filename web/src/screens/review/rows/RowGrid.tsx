import { useClipboard, useWindowEvent } from "@mantine/hooks";
import {
  CellStyleModule,
  ColumnApiModule,
  CustomEditorModule,
  InfiniteRowModelModule,
  RenderApiModule,
  RowApiModule,
  TooltipModule,
} from "ag-grid-community";
import { AgGridReact } from "ag-grid-react";
import { useMemo, useRef } from "react";
import { theme } from "@/grid/theme";
import { counted, notify } from "@/ui";
import { type Column, hasRole } from "../shared";
import { definitions } from "./columns";
import { pastedCells, type Row } from "./model";
import classes from "./Rows.module.css";
import { type Desk, PAGE_ROWS, useDesk } from "./useDesk";

const MODULES = [
  InfiniteRowModelModule,
  CellStyleModule,
  TooltipModule,
  CustomEditorModule,
  RowApiModule,
  ColumnApiModule,
  RenderApiModule,
];
const DEFAULTS = { sortable: false, suppressMovable: true, cellDataType: false };
const MOST_PASTED = 10_000;
const rowId = ({ data }: { data: Row }) => String(data.id);

/** From the cell that has the focus, down and to the right. One value goes to all the selected rows. */
async function paste({ grid: { current: grid }, ticked, rowsFrom, save }: Desk, lines: string[][]) {
  const start = grid?.getFocusedCell();
  if (!grid || !start?.column.getColDef().context) return;
  const shown = grid.getAllDisplayedColumns();
  const columns = shown.slice(shown.indexOf(start.column)).flatMap((one): Column[] => one.getColDef().context ?? []);
  if (lines.length > MOST_PASTED) throw new Error(`At most ${counted(MOST_PASTED, "row")} can be pasted at once.`);
  if (lines.some((line) => line.length > columns.length)) throw new Error("There are too few columns from here on.");

  const filling = lines.length === 1 && ticked !== "all" && ticked.length > 0;
  const nodes = filling
    ? ticked.map(({ id }) => grid.getRowNode(String(id)))
    : lines.map((_, step) => grid.getDisplayedRowAtIndex(start.rowIndex + step));
  let rows = nodes.flatMap((node) => node?.data ?? []);
  if (rows.length < nodes.length) {
    const fetched = filling ? [] : await rowsFrom(start.rowIndex, lines.length);
    if (fetched.length < lines.length) throw new Error("There are too few rows from here on.");
    if (rows.some(({ id }, at) => id !== fetched[at]?.id)) throw new Error("The rows have moved. Load them again.");
    rows = [...rows, ...fetched.slice(rows.length)];
  }
  const edits = rows.map((row, at) => {
    const pasted = (lines[filling ? 0 : at] ?? []).map(
      (text, index) => [columns[index]?.code as string, text] as const,
    );
    return { row, cells: Object.fromEntries(pasted.filter(([code, text]) => text !== (row.cells[code] ?? ""))) };
  });
  await save(edits);
  notify(`Pasted into ${counted(rows.length, "row")}.`);
}

export function RowGrid({ hidden }: { hidden: string[] }) {
  const desk = useDesk();
  const { set, grid } = desk;
  const frame = useRef<HTMLDivElement>(null);
  const clipboard = useClipboard();
  // New definitions would close an open editor.
  const columnDefs = useMemo(() => definitions(set, hidden), [set.role, set.counts.deleted > 0, hidden]);

  useWindowEvent("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain");
    const onCell = frame.current?.contains(document.activeElement) && !grid.current?.getEditingCells().length;
    if (text && onCell && hasRole(set, "editor")) paste(desk, pastedCells(text)).catch(desk.fail);
  });

  function keepEarly({ key, ctrlKey, metaKey }: { key: string; ctrlKey: boolean; metaKey: boolean }) {
    const before = grid.current?.getEditingCells().length ? desk.early.current : "";
    const typed = key.length === 1 && !ctrlKey && !metaKey ? key : "";
    desk.early.current = key === "Backspace" ? before.slice(0, -1) : before + typed;
  }

  return (
    <div
      className={classes.grid}
      ref={frame}
      onKeyDownCapture={keepEarly}
      onDoubleClickCapture={() => (desk.early.current = "")}
    >
      <AgGridReact<Row>
        modules={MODULES}
        theme={theme}
        columnDefs={columnDefs}
        defaultColDef={DEFAULTS}
        rowModelType="infinite"
        datasource={desk.source}
        getRowId={rowId}
        cacheBlockSize={PAGE_ROWS}
        maxBlocksInCache={30}
        rowHeight={30}
        headerHeight={32}
        tooltipShowDelay={300}
        animateRows={false}
        suppressMultiSort
        suppressNoRowsOverlay
        readOnlyEdit
        stopEditingWhenCellsLoseFocus
        onGridReady={({ api }) => {
          grid.current = api;
        }}
        onCellFocused={desk.followFocus}
        onCellEditRequest={({ newValue, data, colDef }) => {
          const edit = newValue?.cells ? newValue : { row: data, cells: { [colDef.context.code]: "" } };
          desk.save([edit]).catch(desk.fail);
        }}
        onCellKeyDown={(event) => {
          const { key, ctrlKey, metaKey, target } = event.event as KeyboardEvent;
          if (!("column" in event) || event.api.getEditingCells().length) return;
          const [command, last] = [ctrlKey || metaKey, desk.undoable.at(-1)];
          if (command && key === "c" && event.colDef.context) clipboard.copy(event.value ?? "");
          if (command && key === "z" && last) desk.undo(last).catch(desk.fail);
          if (key === " " || key === "Enter")
            (target as HTMLElement).querySelector<HTMLElement>("input, button")?.[key === " " ? "click" : "focus"]();
        }}
      />
      {desk.listing?.total === 0 && <div className={classes.note}>No rows match.</div>}
    </div>
  );
}
