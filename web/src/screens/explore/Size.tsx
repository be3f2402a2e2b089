import { Loader, Text } from "@mantine/core";
import type { Previewed } from "@/grid";
import { counted } from "@/ui";

export function Size({ preview: { table, stale, counting } }: { preview: Previewed }) {
  if (stale || counting) return <Loader size={14} color="gray" aria-label="Working" />;
  return (
    table && <Text role="status">{`${counted(table.count, "row")}, ${counted(table.columns.length, "column")}`}</Text>
  );
}
