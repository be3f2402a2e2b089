import { Modal, Stack, Text } from "@mantine/core";
import { PreviewGrid, type Row, usePreview } from "@/grid";
import { counted } from "@/ui";
import { useEditor } from "./useEditor";

export type Group = NonNullable<Row["group"]>;

/** The rows that went into one row of a `group` step. */
export function GroupRows({ group, onClose }: { group: Group; onClose: () => void }) {
  const filters = group.filters.map((filter) => ({ ...filter, keep: true }));
  const preview = usePreview({ ...useEditor().asked, port: group.port, filters });
  const keys = filters.map(
    ({ column, values: [value] }) => `${column} is ${value === null ? "missing" : `“${value}”`}`,
  );
  const title = `Rows of the group${keys.length ? ` where ${keys.join(" and ")}` : ""}`;
  return (
    <Modal opened title={title} size={1100} onClose={onClose} className="nokey">
      <Stack gap="xs" h="60vh">
        <Text c="dimmed" size="xs" role="status">
          {preview.table && (preview.counting ? "Counting" : counted(preview.table.count, "row"))}
        </Text>
        <PreviewGrid preview={preview} />
      </Stack>
    </Modal>
  );
}
