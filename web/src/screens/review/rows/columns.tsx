import { Checkbox, Group } from "@mantine/core";
import type { ColDef } from "ag-grid-community";
import type { CustomCellRendererProps } from "ag-grid-react";
import type { MouseEvent } from "react";
import { isPlain, Value } from "@/grid/Value";
import { type Column, Pill, type ReviewSet } from "../shared";
import { RowActions } from "./acting";
import { CellEditor } from "./CellEditor";
import { actionsIn, errorsOf, isEditable, type Row, shownColumns } from "./model";
import classes from "./Rows.module.css";
import { useDesk } from "./useDesk";

function Tick({ data: row, node, api }: CustomCellRendererProps<Row>) {
  const { ticked, setTicked } = useDesk();
  if (!row) return null;
  const some = ticked === "all" ? [] : ticked;
  const checked = ticked === "all" || some.some(({ id }) => id === row.id);

  function toggle({ shiftKey }: MouseEvent) {
    const here = node.rowIndex ?? 0;
    const last = (shiftKey ? api.getRowNode(String(some.at(-1)?.id))?.rowIndex : undefined) ?? here;
    const indexes = Array.from({ length: Math.abs(here - last) + 1 }, (_, step) => Math.min(here, last) + step);
    const rows = indexes.flatMap((index) => api.getDisplayedRowAtIndex(index)?.data ?? []);
    const others = some.filter(({ id }) => !rows.some((one) => one.id === id));
    setTicked(checked && ticked !== "all" ? others : [...others, ...rows]);
  }

  return (
    <Checkbox
      className={classes.tick}
      aria-label={`Select row ${row.id}`}
      checked={checked}
      readOnly
      onClick={toggle}
    />
  );
}

function TickAll() {
  const { ticked, setTicked } = useDesk();
  return (
    <Checkbox
      aria-label="Select all rows that match"
      checked={ticked === "all"}
      indeterminate={ticked !== "all" && ticked.length > 0}
      onChange={() => setTicked(ticked.length ? [] : "all")}
    />
  );
}

function Statuses({ data: row }: CustomCellRendererProps<Row>) {
  return (
    row && (
      <Group gap={4} h="100%" wrap="nowrap">
        <Pill status={row.status} />
        {row.deleted && <Pill status="deleted" />}
      </Group>
    )
  );
}

function cells(set: ReviewSet, column: Column): ColDef<Row> {
  const { code, type } = column;
  const errors = (row?: Row) => (row ? errorsOf(row).filter(({ columns }) => columns.includes(code)) : []);
  return {
    colId: `column:${code}`,
    context: column,
    headerName: column.name,
    headerTooltip: [type, !column.editable && "read-only", column.description].filter(Boolean).join(" · "),
    type: type === "integer" || type === "decimal" ? "rightAligned" : undefined,
    sortable: true,
    minWidth: 120,
    initialFlex: type === "string" ? 3 : 2,
    valueGetter: ({ data }) => data?.cells[code],
    cellRendererSelector: ({ data, value }) => (data && !isPlain(value) ? { component: Value } : undefined),
    cellClassRules: {
      [classes.failing as string]: ({ data }) => errors(data).length > 0,
      [classes.changed as string]: ({ data }) => !!data && code in data.sent,
      [classes.fixed as string]: ({ data }) => !column.editable || !!data?.deleted,
      [classes.deleted as string]: ({ data }) => !!data?.deleted,
    },
    tooltipValueGetter: ({ data }) => {
      const was = data && code in data.sent ? [`The source sent: ${data.sent[code] ?? "nothing"}`] : [];
      return [...errors(data).map(({ message }) => message), ...was].join("\n");
    },
    editable: ({ data }) => isEditable(set, column, data),
    cellEditor: CellEditor,
    cellEditorPopup: true,
    suppressKeyboardEvent: ({ editing, event }) => editing && event.key === "Enter",
  };
}

export function definitions(set: ReviewSet, hidden: string[]): ColDef<Row>[] {
  // With the row as their value, these are drawn again whenever it changes.
  const own = { valueGetter: ({ data }: { data?: Row }) => data, resizable: false, lockPosition: true };
  const acts = actionsIn(set).length > 0;
  return [
    { ...own, colId: "tick", pinned: "left", width: 38, hide: !acts, cellRenderer: Tick, headerComponent: TickAll },
    {
      colId: "id",
      headerName: "Row",
      lockPosition: true,
      pinned: "left",
      width: 72,
      type: "rightAligned",
      valueGetter: ({ data }) => data?.id,
      cellClassRules: {
        [classes.failing as string]: ({ data }) =>
          !!data && errorsOf(data).some(({ columns }) => columns.every((code) => hidden.includes(code))),
      },
    },
    {
      ...own,
      colId: "status",
      headerName: "Status",
      pinned: "left",
      width: set.counts.deleted ? 160 : 100,
      hide: hidden.includes(""),
      cellRenderer: Statuses,
    },
    ...shownColumns(set).map((column) => ({ ...cells(set, column), hide: hidden.includes(column.code) })),
    {
      ...own,
      colId: "actions",
      pinned: "right",
      lockPosition: "right",
      width: 96,
      hide: !acts,
      cellRenderer: RowActions,
    },
  ];
}
