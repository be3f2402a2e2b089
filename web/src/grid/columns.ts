import type { ColDef } from "ag-grid-community";
import { number } from "@/ui";
import classes from "./Grid.module.css";
import { Header } from "./Header";
import { type Column, isNumeric, kindOf, type Row, type Table } from "./table";
import { isPlain, Value } from "./Value";

const LETTER = 7.4; // about the width of one
const MARGINS = 26;

/** In letters. Digits and capitals are wider than most. */
function room(text: string): number {
  return text.length + 0.2 * text.replace(/[^0-9A-Z]/g, "").length;
}

function width(column: Column, values: (string | null | undefined)[]): number {
  const chips = [kindOf(column), ...(column.tags ?? []).map((tag) => `__${tag}`)].join("__").length * 0.8 + 2;
  const longest = Math.max(
    column.name.length + 2,
    chips,
    ...values.map((value) => room(value?.slice(0, 50) ?? "missing")),
  );
  return Math.round(Math.min(340, Math.max(84, longest * LETTER + MARGINS)));
}

function definition(column: Column, index: number, first: Row[]): ColDef<Row, string | null> {
  return {
    colId: `column:${column.name}`,
    headerName: column.name,
    headerComponent: Header,
    headerComponentParams: { shown: column },
    context: index,
    initialWidth: width(
      column,
      first.map(({ cells }) => cells[index]),
    ),
    valueGetter: ({ data }) => data?.cells[index],
    // The grid sets a plain value as the cell's text, which is much quicker than a component.
    cellRendererSelector: ({ data, value }) => (data && !isPlain(value ?? null) ? { component: Value } : undefined),
    cellClass: isNumeric(column) ? classes.numeric : undefined,
    cellClassRules: { [classes.failing as string]: ({ data }) => !!data?.failures?.[index] },
    tooltipValueGetter: ({ data, value }) => {
      const rules = data?.failures?.[index];
      if (rules) return `Fails ${rules.join(", ")}`;
      return value && value.length > 40 ? value.slice(0, 2000) : undefined;
    },
  };
}

/** The rows' numbers, and then each column, as wide as its first values need. */
export function definitions({ columns, count, first }: Table): ColDef<Row>[] {
  const numbers: ColDef<Row> = {
    colId: "number",
    headerName: "",
    pinned: "left",
    width: Math.round(Math.max(3, number(count).length) * LETTER + MARGINS),
    resizable: false,
    suppressNavigable: true,
    cellClass: classes.number,
    valueGetter: ({ node }) => number((node?.rowIndex ?? 0) + 1),
  };
  return [numbers, ...columns.map((column, index) => definition(column, index, first))];
}
