import { Button, PasswordInput, Stack, TextInput } from "@mantine/core";
import { matchesField, useForm } from "@mantine/form";
import { Navigate, useLocation } from "react-router";
import { api } from "@/api/client";
import { beginSession, useSession } from "@/app/session";
import { Errors, Loaded } from "@/ui";
import { Door } from "./Door";
import { NotSetUp } from "./SignIn";

export function Setup() {
  const token = new URLSearchParams(useLocation().hash.slice(1)).get("token");
  return (
    <Loaded query={useSession()}>
      {({ needs_setup }) => {
        if (!needs_setup) return <Navigate to="/" replace />;
        return token ? <FirstUser token={token} /> : <NotSetUp />;
      }}
    </Loaded>
  );
}

function FirstUser({ token }: { token: string }) {
  const form = useForm({
    initialValues: { name: "", password: "", again: "" },
    validate: { again: matchesField("password", "The two passwords differ.") },
  });
  const setUp = api.useMutation("post", "/api/session/setup", { onSuccess: beginSession });
  const field = { size: "sm", required: true, withAsterisk: false };
  const secret = { ...field, autoComplete: "new-password" };
  return (
    <Door title="Welcome to Siftwell" lead="Create the administrator's account. You can add other people afterwards.">
      <form onSubmit={form.onSubmit(({ name, password }) => setUp.mutate({ body: { name, password, token } }))}>
        <Stack gap="sm">
          <TextInput label="User name" autoComplete="username" autoFocus {...field} {...form.getInputProps("name")} />
          <PasswordInput label="Password" {...secret} {...form.getInputProps("password")} />
          <PasswordInput label="Password again" {...secret} {...form.getInputProps("again")} />
          <Errors error={setUp.error} />
          <Button type="submit" size="sm" mt="xs" loading={setUp.isPending}>
            Create administrator
          </Button>
        </Stack>
      </form>
    </Door>
  );
}
