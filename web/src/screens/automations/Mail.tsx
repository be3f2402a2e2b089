import { Button, Group, NativeSelect, NumberInput, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useState } from "react";
import { api, client, refresh, type Schemas } from "@/api/client";
import { DialogForm, Errors, Loaded, notify, openDialog } from "@/ui";

type Server = Schemas["MailServer"];

const SECURITY = [
  { value: "starttls", label: "STARTTLS" },
  { value: "tls", label: "TLS" },
  { value: "none", label: "None" },
];
const NEW: Server = { host: "", port: 587, security: "starttls", user: "", sender: "", studio: location.origin };

export function Mail() {
  const query = api.useQuery("get", "/api/mail");
  return <Loaded query={query}>{(saved) => <MailForm saved={saved} />}</Loaded>;
}

function MailForm({ saved }: { saved: Server | null }) {
  const form = useForm({ initialValues: { ...(saved ?? NEW), studio: (saved ?? NEW).studio ?? "", password: "" } });
  const save = api.useMutation("put", "/api/mail", {
    onSuccess: () => refresh("/api/mail").then(() => notify("Saved.")),
  });
  const needed = (name: string) => ({ required: true, withAsterisk: false, ...form.getInputProps(name) });
  return (
    <form
      onSubmit={form.onSubmit(({ studio, password, ...rest }) =>
        save.mutate({ body: { ...rest, studio: studio || null, password: password || null } }),
      )}
    >
      <Stack gap="sm" maw={620}>
        <Text c="dimmed">The automations of all spaces send their e-mail through this server.</Text>
        <Group gap="xs" align="start">
          <TextInput label="Host" flex={1} {...needed("host")} />
          <NumberInput label="Port" w={90} hideControls {...needed("port")} />
          <NativeSelect label="Encryption" w={130} data={SECURITY} {...form.getInputProps("security")} />
        </Group>
        <Group gap="xs" grow>
          <TextInput label="User" autoComplete="off" {...form.getInputProps("user")} />
          <PasswordInput
            label="Password"
            autoComplete="new-password"
            placeholder={saved?.user ? "As it is" : undefined}
            {...form.getInputProps("password")}
          />
        </Group>
        <TextInput label="Sender" type="email" {...needed("sender")} />
        <TextInput
          label="The studio's address"
          description="For the links in e-mails."
          {...form.getInputProps("studio")}
        />
        <Errors error={save.error} />
        <Group gap="xs">
          <Button type="submit" loading={save.isPending}>
            Save
          </Button>
          <Button variant="default" disabled={!saved} onClick={() => openDialog("Send a test", <TestForm />)}>
            Send a test
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function TestForm() {
  const [to, setTo] = useState("");
  return (
    <DialogForm
      action="Send"
      onSubmit={() => client.POST("/api/mail/test", { body: { to } })}
      afterwards={() => notify("The mail server has taken it.")}
    >
      <TextInput
        label="To"
        type="email"
        required
        data-autofocus
        value={to}
        onChange={({ target }) => setTo(target.value)}
      />
    </DialogForm>
  );
}
