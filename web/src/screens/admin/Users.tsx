import { Badge, Button, Checkbox, NativeSelect, PasswordInput, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api, client, type Schemas } from "@/api/client";
import { ROLES, type Role, useSession, useSpace } from "@/app/session";
import { capitalised, confirm, DialogForm, List, Loaded, notifyError, openDialog, Section, StatusBadge } from "@/ui";
import { ApiKeyList } from "./ApiKeys";
import { PASSWORD_RULE, RightBadges, RightsField, refreshAccess, Who } from "./shared";

type User = Schemas["User"];
const USER = "/api/users/{user_id}";
const at = ({ id }: User) => ({ path: { user_id: id } });

export function Users() {
  const me = useSession().data?.user;
  const groups = api.useQuery("get", "/api/groups").data ?? [];
  const change = api.useMutation("patch", USER, { onSuccess: refreshAccess, onError: notifyError });
  const groupsOf = (user: User) => groups.filter(({ id }) => user.group_ids.includes(id)).map(({ name }) => name);
  const remove = (user: User) =>
    confirm({
      title: `Delete ${user.name}?`,
      message: "Their roles and API keys are deleted too. What they have made stays. To keep all that, disable them.",
      action: "Delete user",
      onConfirm: () => client.DELETE(USER, { params: at(user) }).then(refreshAccess),
    });
  return (
    <Section
      description="Everyone who can sign in. What they see depends on their roles in spaces."
      actions={<Button onClick={() => openDialog("New user", <UserForm />)}>New user</Button>}
    >
      <Loaded query={api.useQuery("get", "/api/users")}>
        {(users) => (
          <List
            rows={users}
            name={({ name }) => name}
            columns={[
              { title: "Name", cell: ({ name, full_name }) => <Who kind="user" name={name} note={full_name} /> },
              { title: "Groups", cell: (user) => <Text c="dimmed">{groupsOf(user).join(", ")}</Text> },
              {
                title: "Rights",
                cell: (user) => (user.administrator ? <Badge>Administrator</Badge> : <RightBadges {...user} />),
              },
              {
                title: "Status",
                width: 110,
                cell: ({ disabled }) => <StatusBadge status={disabled ? "disabled" : "active"} />,
              },
            ]}
            actions={(user) => [
              { label: "Edit", onClick: () => openDialog(user.name, <UserForm user={user} />) },
              {
                label: "API keys",
                onClick: () => openDialog(`API keys of ${user.name}`, <ApiKeyList user_id={user.id} />, "lg"),
              },
              user.id !== me?.id && {
                label: user.disabled ? "Enable" : "Disable",
                onClick: () => change.mutate({ params: at(user), body: { disabled: !user.disabled } }),
              },
              user.id !== me?.id && { label: "Delete", danger: true, onClick: () => remove(user) },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function UserForm({ user }: { user?: User }) {
  const { space, path } = useSpace();
  const form = useForm({
    initialValues: {
      name: user?.name ?? "",
      full_name: user?.full_name ?? "",
      password: "",
      administrator: user?.administrator ?? false,
      rights: user?.own_rights ?? [],
      role: "" as Role | "",
    },
  });
  const save = async () => {
    const { name, password, role, ...rest } = form.values;
    if (user) {
      await client.PATCH(USER, { params: at(user), body: { ...rest, password: password || null } });
    } else {
      const { data } = await client.POST("/api/users", { body: { ...rest, name, password } });
      if (data && role && !rest.administrator) {
        const params = { path: { ...path, kind: "user", holder_id: data.id } } as const;
        await client.PUT("/api/spaces/{space_id}/roles/{kind}/{holder_id}", { params, body: { role } });
      }
    }
    await refreshAccess();
  };
  return (
    <DialogForm action={user ? "Save" : "Create"} onSubmit={save}>
      <SimpleGrid cols={2}>
        <TextInput
          label="User name"
          required
          autoComplete="off"
          disabled={Boolean(user)}
          data-autofocus
          {...form.getInputProps("name")}
        />
        <TextInput label="Full name" {...form.getInputProps("full_name")} />
      </SimpleGrid>
      <PasswordInput
        label={user ? "New password" : "Password"}
        description={user ? "Leave it empty to keep theirs. A new one signs them out." : PASSWORD_RULE}
        required={!user}
        autoComplete="new-password"
        {...form.getInputProps("password")}
      />
      <Checkbox
        label="Administrator of the server"
        description="Manages users and spaces, and has every role, right and key."
        {...form.getInputProps("administrator", { type: "checkbox" })}
      />
      {!form.values.administrator && <RightsField {...form.getInputProps("rights")} />}
      {!form.values.administrator && !user && (
        <NativeSelect
          label={`Role in ${space.name}`}
          data={[{ value: "", label: "None" }, ...ROLES.map((role) => ({ value: role, label: capitalised(role) }))]}
          {...form.getInputProps("role")}
        />
      )}
    </DialogForm>
  );
}
