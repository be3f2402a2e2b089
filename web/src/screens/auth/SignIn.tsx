import { Button, Code, Modal, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Navigate, useLocation } from "react-router";
import { api, type Schemas } from "@/api/client";
import { beginSession, resumeSession, useSession } from "@/app/session";
import { Errors, Loaded } from "@/ui";
import { Door } from "./Door";

export function SignIn() {
  const from: string = useLocation().state?.from ?? "/";
  return (
    <Loaded query={useSession()}>
      {({ user, needs_setup }) => {
        if (user) return <Navigate to={from} replace />;
        return needs_setup ? <NotSetUp /> : <Credentials onBegun={beginSession} />;
      }}
    </Loaded>
  );
}

export function NotSetUp() {
  const lead = (
    <>
      Nobody can sign in yet. To create the administrator, open the link that <Code>siftwell serve</Code> printed when
      it started.
    </>
  );
  return <Door title="Welcome to Siftwell" lead={lead} />;
}

/** Covers the page of a user whose session has ended, so that what they have not saved is still there. */
export function SignInAgain({ name }: { name: string }) {
  const onBegun = (begun: Schemas["Session"]) => (begun.user?.name === name ? resumeSession : beginSession)(begun);
  return (
    <Modal opened fullScreen padding={0} zIndex={1000} withCloseButton={false} onClose={() => {}} className="nokey">
      <Credentials lead="Your session has ended. Sign in to go on where you were." onBegun={onBegun} />
    </Modal>
  );
}

function Credentials({ lead, onBegun }: { lead?: string; onBegun: (begun: Schemas["Session"]) => void }) {
  const form = useForm({ initialValues: { name: "", password: "" } });
  const signIn = api.useMutation("post", "/api/session", { onSuccess: onBegun });
  const field = { size: "sm", required: true, withAsterisk: false };
  return (
    <Door title="Sign in to Siftwell" lead={lead}>
      <form onSubmit={form.onSubmit((body) => signIn.mutate({ body }))}>
        <Stack gap="sm">
          <TextInput label="User name" autoComplete="username" autoFocus {...field} {...form.getInputProps("name")} />
          <PasswordInput
            label="Password"
            autoComplete="current-password"
            {...field}
            {...form.getInputProps("password")}
          />
          <Errors error={signIn.error} />
          <Button type="submit" size="sm" mt="xs" loading={signIn.isPending}>
            Sign in
          </Button>
        </Stack>
      </form>
    </Door>
  );
}
