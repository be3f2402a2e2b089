import { Button, CopyButton, Group, TextInput } from "@mantine/core";

export function CopyField({ label, value }: { label: string; value: string }) {
  return (
    <Group gap="xs">
      <TextInput aria-label={label} readOnly value={value} flex={1} onFocus={({ target }) => target.select()} />
      <CopyButton value={value}>
        {({ copied, copy }) => <Button onClick={copy}>{copied ? "Copied" : "Copy"}</Button>}
      </CopyButton>
    </Group>
  );
}
