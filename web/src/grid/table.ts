export interface Column {
  name: string;
  type: string;
  tags?: string[];
}

export interface Row {
  /** Each value as text, or null if it is missing. */
  cells: (string | null)[];
  /** By the index of a column, the rules that its cell fails. */
  failures?: Record<number, string[]>;
  /** The indexes of the cells of which only the start is given. */
  cut?: number[];
  /** If the row stands for a group: where the group's rows are, and how to pick them. */
  group?: { port: string; filters: { column: string; values: (string | null)[] }[] };
}

/** What a grid shows. Its rows are asked for as they scroll into sight. */
export interface Table {
  columns: Column[];
  count: number;
  /** The first page. */
  first: Row[];
  /** `PAGE_ROWS` rows from there on, or those that are left. */
  page: (offset: number) => Promise<Row[]>;
}

export interface Cell {
  column: Column;
  value: string | null;
  /** Only the start of the value is given. */
  cut: boolean;
  row: Row;
}

export const PAGE_ROWS = 200;

/** The type without its details: `decimal` of `decimal(2)`. */
export function kindOf({ type }: Column): string {
  return type.split(/\W/)[0] ?? type;
}

export function isNumeric(column: Column): boolean {
  return ["integer", "decimal", "float"].includes(kindOf(column));
}
