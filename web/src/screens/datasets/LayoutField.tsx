import { Button, CloseButton, FileButton, Group, Text } from "@mantine/core";
import { client } from "@/api/client";
import { useSpace } from "@/app/session";
import { notifyError } from "@/ui";
import { send } from "./upload/send";

interface Props {
  layout?: string | null;
  onChange: (layout: string | null) => void;
}

export function LayoutField({ layout, onChange }: Props) {
  const { path } = useSpace();
  const keep = async (file: File) => {
    const params = { path: { ...path, upload_id: (await send(path.space_id, file)).id } };
    const { data } = await client.POST("/api/spaces/{space_id}/uploads/{upload_id}/layout", { params });
    onChange(data?.layout ?? null);
  };
  if (layout) {
    return (
      <Group gap="xs" wrap="nowrap">
        <Text truncate>Layout: {layout.split("/").at(-1)}</Text>
        <CloseButton size="sm" aria-label="Remove the layout" onClick={() => onChange(null)} />
      </Group>
    );
  }
  return (
    <FileButton onChange={(file) => file && keep(file).catch(notifyError)} inputProps={{ "aria-label": "Layout" }}>
      {(props) => (
        <Button variant="default" {...props}>
          Choose a fixed-width layout
        </Button>
      )}
    </FileButton>
  );
}
