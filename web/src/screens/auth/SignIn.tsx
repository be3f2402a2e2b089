import { Button, Code, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Navigate, useLocation } from "react-router";
import { api } from "@/api/client";
import { beginSession, useSession } from "@/app/session";
import { Errors, Loaded } from "@/ui";
import { Door } from "./Door";

export function SignIn() {
  const from: string = useLocation().state?.from ?? "/";
  return (
    <Loaded query={useSession()}>
      {({ user, needs_setup }) => {
        if (user) return <Navigate to={from} replace />;
        return needs_setup ? <NotSetUp /> : <Credentials />;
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

function Credentials() {
  const form = useForm({ initialValues: { name: "", password: "" } });
  const signIn = api.useMutation("post", "/api/session", { onSuccess: beginSession });
  const field = { size: "sm", required: true, withAsterisk: false };
  return (
    <Door title="Sign in to Siftwell">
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
