import { Button, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconWebhook } from "@tabler/icons-react";
import { api, client, refresh } from "@/api/client";
import { useSession, useSpace } from "@/app/session";
import { CopyField, confirm, DialogForm, EmptyState, List, Loaded, openDialog, Section } from "@/ui";

const WEBHOOKS = "/api/spaces/{space_id}/webhooks";

export function Webhooks() {
  const { path } = useSpace();
  const administrator = useSession().data?.user?.administrator ?? false;
  const remove = (name: string) =>
    confirm({
      title: `Delete ${name}?`,
      message: "Its address and its secret are forgotten.",
      action: "Delete webhook",
      onConfirm: () =>
        client.DELETE(`${WEBHOOKS}/{name}`, { params: { path: { ...path, name } } }).then(() => refresh(WEBHOOKS)),
    });
  return (
    <Section
      description="The addresses that this space's automations may call. An administrator of the server sets them."
      actions={administrator && <Button onClick={() => openDialog("New webhook", <WebhookForm />)}>New webhook</Button>}
    >
      <Loaded query={api.useQuery("get", WEBHOOKS, { params: { path } })}>
        {(webhooks) => (
          <List
            rows={webhooks}
            name={({ name }) => name}
            empty={<EmptyState icon={IconWebhook} title="No webhooks yet" />}
            columns={[
              { title: "Name", cell: ({ name }) => name },
              { title: "Host", cell: ({ host }) => host },
            ]}
            actions={({ name }) => [administrator && { label: "Delete", danger: true, onClick: () => remove(name) }]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function WebhookForm() {
  const { path } = useSpace();
  const form = useForm({ initialValues: { name: "", url: "" } });
  const show = (secret = "") =>
    openDialog(
      "The webhook's secret",
      <Stack gap="sm">
        <Text>Copy it now: it is not shown again. With it, any Standard Webhooks library can check a call.</Text>
        <CopyField label="Secret" value={secret} />
      </Stack>,
      "lg",
    );
  return (
    <DialogForm
      action="Create"
      onSubmit={() => client.POST(WEBHOOKS, { params: { path }, body: form.values }).finally(() => refresh(WEBHOOKS))}
      afterwards={({ data }) => show(data?.secret)}
    >
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <TextInput label="Address" type="url" placeholder="https://" required {...form.getInputProps("url")} />
    </DialogForm>
  );
}
