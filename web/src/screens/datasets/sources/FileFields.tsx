import { NativeSelect, Stack } from "@mantine/core";
import { type Parse, ParseFields } from "../ParseFields";
import { useKeyNames } from "../shared";

/** How a source reads its files. */
export function FileFields({ settings, onChange }: { settings: Parse; onChange: (settings: Parse) => void }) {
  const keys = useKeyNames();
  return (
    <Stack gap="sm">
      <ParseFields settings={settings} onChange={onChange} />
      <NativeSelect
        label="Encryption key"
        description="It opens this source's files for whoever loads them, and is not shown to them."
        data={[{ value: "", label: "None" }, ...new Set([...keys, ...(settings.key ? [settings.key] : [])])]}
        value={settings.key ?? ""}
        onChange={({ target }) => onChange({ ...settings, key: target.value || null })}
      />
    </Stack>
  );
}
