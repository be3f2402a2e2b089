import { Anchor, Button, PasswordInput, Stack } from "@mantine/core";
import { matchesField, useForm } from "@mantine/form";
import { api } from "@/api/client";
import { useSession } from "@/app/session";
import { Errors, notify, openDialog, Page, Section } from "@/ui";
import { ApiKeyList, NewApiKey } from "./ApiKeys";
import { PASSWORD_RULE } from "./shared";

export function AccountPage() {
  return (
    <Page title="Your account" detail={useSession().data?.user?.name}>
      <Stack gap={36} maw={820}>
        <Section title="Password" description="Changing it signs you out everywhere else.">
          <PasswordForm />
        </Section>
        <Section
          title="API keys"
          description={
            <>
              A key can do whatever you can. <Anchor href="/api/openapi.json">The API's description</Anchor> lists every
              route.
            </>
          }
          actions={<Button onClick={() => openDialog("New API key", <NewApiKey />)}>New API key</Button>}
        >
          <ApiKeyList />
        </Section>
      </Stack>
    </Page>
  );
}

function PasswordForm() {
  const form = useForm({
    initialValues: { current: "", new: "", again: "" },
    validate: { again: matchesField("new", "The two passwords differ.") },
  });
  const change = api.useMutation("put", "/api/session/password", {
    onSuccess: () => {
      form.reset();
      notify("Your password is changed.");
    },
  });
  const field = (name: keyof typeof form.values) => ({
    required: true,
    withAsterisk: false,
    autoComplete: name === "current" ? "current-password" : "new-password",
    ...form.getInputProps(name),
  });
  return (
    <form onSubmit={form.onSubmit(({ again: _, ...body }) => change.mutate({ body }))}>
      <Stack gap="sm" maw={360}>
        <PasswordInput label="Current password" {...field("current")} />
        <PasswordInput label="New password" description={PASSWORD_RULE} {...field("new")} />
        <PasswordInput label="New password again" {...field("again")} />
        <Errors error={change.error} />
        <Button type="submit" variant="default" w="fit-content" loading={change.isPending}>
          Change password
        </Button>
      </Stack>
    </form>
  );
}
