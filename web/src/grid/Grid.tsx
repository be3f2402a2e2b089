import { Menu } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { IconCopy } from "@tabler/icons-react";
import {
  CellStyleModule,
  type ColDef,
  ColumnAutoSizeModule,
  type IDatasource,
  InfiniteRowModelModule,
  RowApiModule,
  ScrollApiModule,
  TooltipModule,
} from "ag-grid-community";
import { AgGridReact } from "ag-grid-react";
import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { notifyError } from "@/ui";
import { ContextMenu, type Opened } from "./ContextMenu";
import { definitions } from "./columns";
import classes from "./Grid.module.css";
import { type Sort, SortContext } from "./Header";
import { type Cell, type Column, PAGE_ROWS, type Row, type Table } from "./table";
import { theme } from "./theme";

const MODULES = [
  InfiniteRowModelModule,
  CellStyleModule,
  TooltipModule,
  ColumnAutoSizeModule,
  RowApiModule,
  ScrollApiModule,
];
const DEFAULTS = { sortable: false, suppressMovable: true, cellDataType: false, minWidth: 40 };

export interface GridProps {
  table: Table;
  /** The rows are those from before the last change. */
  stale?: boolean;
  sort?: Sort;
  /** A heading was clicked. */
  onSort?: (column: Column) => void;
  onOpen?: (cell: Cell) => void;
  /** `Menu.Item`s for a right-click, or for Enter on a cell. */
  cellMenu?: (cell: Cell) => ReactNode;
  columnMenu?: (column: Column) => ReactNode;
}

function datasource({ count, first, page }: Table): IDatasource {
  return {
    getRows({ startRow, successCallback, failCallback }) {
      (startRow ? page(startRow) : Promise.resolve(first)).then(
        (rows) => successCallback(rows, count),
        (error) => {
          notifyError(error);
          failCallback();
        },
      );
    },
  };
}

/** Fills its parent, which must have a height or be a flex column. */
export function Grid({ table, stale = false, sort, onSort, onOpen, cellMenu, columnMenu }: GridProps) {
  const opener = useRef<HTMLElement>(null);
  const [menu, setMenu] = useState<Opened>();
  const clipboard = useClipboard();
  const columnDefs = useMemo(() => definitions(table), [table]);
  const source = useMemo(() => datasource(table), [table]);
  const grid = useRef<AgGridReact<Row>>(null);
  // After a change the rows are others, which begin at the top. A table that was only counted keeps its place.
  useEffect(() => {
    if (!stale && grid.current?.api?.getDisplayedRowCount()) grid.current.api.ensureIndexVisible(0);
  }, [stale]);

  function cellOf({ colDef, data }: { colDef: ColDef<Row>; data?: Row }): Cell | undefined {
    const column = table.columns[colDef.context];
    if (!column || !data) return undefined;
    return { column, value: data.cells[colDef.context] ?? null, cut: !!data.cut?.includes(colDef.context), row: data };
  }

  function headingAt(target: EventTarget): Column | undefined {
    const element = target as HTMLElement;
    if (stale || element.closest(".ag-header-cell-resize")) return undefined;
    // The index counts from 1, and the rows' numbers come first.
    return table.columns[Number(element.closest(".ag-header-cell")?.getAttribute("aria-colindex")) - 2];
  }

  function open(event: { target: EventTarget | null; clientX: number; clientY: number }, items: ReactNode) {
    opener.current = (event.target as HTMLElement).closest(".ag-cell, .ag-header-cell");
    setMenu({ left: event.clientX, top: event.clientY, items });
  }

  function cellItems(cell: Cell) {
    const rules = cell.row.failures?.[table.columns.indexOf(cell.column)];
    return (
      <>
        {rules && <Menu.Label c="red">Fails {rules.join(", ")}</Menu.Label>}
        {!stale && cellMenu?.(cell)}
        <Menu.Item leftSection={<IconCopy size={15} />} onClick={() => clipboard.copy(cell.value ?? "")}>
          {cell.cut ? "Copy the start of the value" : "Copy the value"}
        </Menu.Item>
      </>
    );
  }

  function onHeading(event: MouseEvent | KeyboardEvent) {
    const column = headingAt(event.target);
    if (!column || ("key" in event && event.key !== "Enter")) return;
    if (event.type !== "contextmenu") onSort?.(column);
    else if (columnMenu) open(event as MouseEvent, columnMenu(column));
  }

  return (
    <div className={classes.grid} aria-busy={stale} data-sortable={onSort && ""}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it listens for the grid's headings, which take focus */}
      <div className={classes.rows} onClick={onHeading} onKeyDown={onHeading} onContextMenu={onHeading}>
        <SortContext value={sort}>
          <AgGridReact<Row>
            ref={grid}
            modules={MODULES}
            theme={theme}
            columnDefs={columnDefs}
            defaultColDef={DEFAULTS}
            rowModelType="infinite"
            datasource={source}
            cacheBlockSize={PAGE_ROWS}
            maxBlocksInCache={50}
            blockLoadDebounceMillis={30}
            rowHeight={26}
            headerHeight={table.columns.some(({ type }) => type) ? 48 : 30}
            tooltipShowDelay={300}
            animateRows={false}
            suppressNoRowsOverlay
            preventDefaultOnContextMenu
            onCellContextMenu={(event) => {
              const cell = cellOf(event);
              if (cell) open(event.event as PointerEvent, cellItems(cell));
            }}
            onCellDoubleClicked={(event) => {
              const cell = cellOf(event);
              if (cell && !stale) onOpen?.(cell);
            }}
            onCellKeyDown={(event) => {
              const { key, ctrlKey, metaKey, target } = event.event as globalThis.KeyboardEvent;
              const cell = "colDef" in event && cellOf(event);
              if (!cell) return;
              if (key === "c" && (ctrlKey || metaKey)) clipboard.copy(cell.value ?? "");
              if (key !== "Enter") return;
              const { left, bottom } = (target as HTMLElement).getBoundingClientRect();
              open({ target, clientX: left, clientY: bottom }, cellItems(cell));
            }}
          />
        </SortContext>
      </div>
      {table.count === 0 && <div className={classes.note}>There are no rows.</div>}
      {menu && (
        <ContextMenu
          {...menu}
          onClose={() => {
            setMenu(undefined);
            opener.current?.focus();
          }}
        />
      )}
    </div>
  );
}
