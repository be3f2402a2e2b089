import { Code, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconApi } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { client, refresh, type Schemas } from "@/api/client";
import { CopyField, confirm, DialogForm, EmptyState, List, Loaded, openDialog, RelativeTime, StatusBadge } from "@/ui";

const refreshKeys = () => refresh("/api/api-keys");

/** Those of this user, or else the caller's own. */
export function ApiKeyList({ user_id }: { user_id?: number }) {
  const keys = useQuery({
    queryKey: ["get", "/api/api-keys", user_id],
    queryFn: async () => {
      const { data } = await (user_id
        ? client.GET("/api/users/{user_id}/api-keys", { params: { path: { user_id } } })
        : client.GET("/api/api-keys"));
      return data ?? [];
    },
  });
  const revoke = ({ id: key_id, name }: Schemas["ApiKey"]) =>
    confirm({
      title: `Revoke ${name}?`,
      message: "Programs that use this key stop working at once.",
      action: "Revoke key",
      onConfirm: () =>
        (user_id
          ? client.DELETE("/api/users/{user_id}/api-keys/{key_id}", { params: { path: { user_id, key_id } } })
          : client.DELETE("/api/api-keys/{key_id}", { params: { path: { key_id } } })
        ).then(refreshKeys),
    });
  return (
    <Loaded query={keys}>
      {(rows) => (
        <List
          rows={rows}
          name={({ name }) => name}
          empty={
            <EmptyState icon={IconApi} title="No API keys">
              A program signs in with a key instead of a password.
            </EmptyState>
          }
          columns={[
            { title: "Name", cell: ({ name }) => <Text fw={500}>{name}</Text> },
            { title: "Created", width: 140, cell: ({ created_at }) => <RelativeTime time={created_at} /> },
            { title: "Expires", width: 140, cell: ({ expires_at }) => <Expiry time={expires_at} /> },
          ]}
          actions={(key) => [{ label: "Revoke", danger: true, onClick: () => revoke(key) }]}
        />
      )}
    </Loaded>
  );
}

function Expiry({ time }: { time: string | null }) {
  if (!time) return "Never";
  return new Date(time) < new Date() ? <StatusBadge status="expired" /> : <RelativeTime time={time} />;
}

const LIVES = [
  { value: "30", label: "In 30 days" },
  { value: "365", label: "In a year" },
  { value: "", label: "Never" },
];

export function NewApiKey() {
  const form = useForm({ initialValues: { name: "", days: "365" } });
  const create = async () => {
    const { name, days } = form.values;
    const { data } = await client.POST("/api/api-keys", { body: { name, days: Number(days) || null } });
    await refreshKeys();
    return data?.key ?? "";
  };
  return (
    <DialogForm
      action="Create"
      onSubmit={create}
      afterwards={(key) => openDialog("Your new API key", <Issued secret={key} />, "lg")}
    >
      <TextInput label="Name" description="What it is for." required data-autofocus {...form.getInputProps("name")} />
      <NativeSelect label="Expires" data={LIVES} {...form.getInputProps("days")} />
    </DialogForm>
  );
}

function Issued({ secret }: { secret: string }) {
  return (
    <Stack gap="sm">
      <Text>Copy it now. The server keeps only its hash, and cannot show it again.</Text>
      <CopyField label="API key" value={secret} />
      <Code block>{`curl -H "Authorization: Bearer $KEY" ${location.origin}/api/spaces`}</Code>
    </Stack>
  );
}
