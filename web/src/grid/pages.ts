import type { Schemas } from "@/api/client";
import type { Row, Table } from "./table";

type Page = Schemas["Page"];

function rowsOf({ columns, rows, cut, rules, failed, drill }: Page): Row[] {
  const indexes = new Map(columns.map(({ name }, index) => [name, index]));
  const judged = new Map(rules.map((rule) => [rule.name, rule.columns.flatMap((name) => indexes.get(name) ?? [])]));
  const result = rows.map((cells, number): Row => {
    const failures: Row["failures"] = {};
    for (const rule of failed[number] ?? []) {
      for (const index of judged.get(rule) ?? []) failures[index] = [...(failures[index] ?? []), rule];
    }
    const group = drill && {
      port: drill.port,
      filters: drill.columns.map((column, key) => ({ column, values: [drill.keys[number]?.[key] ?? null] })),
    };
    return { cells, failures, cut: [], group: group ?? undefined };
  });
  for (const [row, column] of cut) result[row]?.cut?.push(column);
  return result;
}

/** The table whose first page this is. */
export function pagedTable(first: Page, fetchPage: (offset: number) => Promise<Page>): Table {
  return {
    columns: first.columns,
    count: first.total,
    first: rowsOf(first),
    page: async (offset) => rowsOf(await fetchPage(offset)),
  };
}
