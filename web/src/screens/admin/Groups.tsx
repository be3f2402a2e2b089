import { Button, MultiSelect, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconUsersGroup } from "@tabler/icons-react";
import { api, client, type Schemas } from "@/api/client";
import { confirm, DialogForm, EmptyState, List, Loaded, openDialog, Section } from "@/ui";
import { RightBadges, RightsField, refreshAccess, Who } from "./shared";

type Group = Schemas["Group"];
const GROUP = "/api/groups/{group_id}";

export function Groups() {
  const users = api.useQuery("get", "/api/users").data ?? [];
  const members = ({ user_ids }: Group) => users.filter(({ id }) => user_ids.includes(id)).map(({ name }) => name);
  const edit = (group?: Group) => openDialog(group?.name ?? "New group", <GroupForm group={group} />);
  const remove = ({ id, name }: Group) =>
    confirm({
      title: `Delete ${name}?`,
      message: "Its members lose the roles, rights and keys that they have through it.",
      action: "Delete group",
      onConfirm: () => client.DELETE(GROUP, { params: { path: { group_id: id } } }).then(refreshAccess),
    });
  return (
    <Section
      description="A role, a right or a key that a group has counts for all its members."
      actions={<Button onClick={() => edit()}>New group</Button>}
    >
      <Loaded query={api.useQuery("get", "/api/groups")}>
        {(groups) => (
          <List
            rows={groups}
            name={({ name }) => name}
            empty={
              <EmptyState icon={IconUsersGroup} title="No groups yet">
                Make one for a team, and give its roles once instead of person by person.
              </EmptyState>
            }
            columns={[
              { title: "Name", cell: ({ name }) => <Who kind="group" name={name} /> },
              { title: "Members", cell: (group) => <Text c="dimmed">{members(group).join(", ")}</Text> },
              { title: "Rights", cell: (group) => <RightBadges {...group} /> },
            ]}
            actions={(group) => [
              { label: "Edit", onClick: () => edit(group) },
              { label: "Delete", danger: true, onClick: () => remove(group) },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function GroupForm({ group }: { group?: Group }) {
  const users = api.useQuery("get", "/api/users").data ?? [];
  const form = useForm({
    initialValues: { name: group?.name ?? "", rights: group?.rights ?? [], members: group?.user_ids.map(String) ?? [] },
  });
  const save = async () => {
    const { members, ...rest } = form.values;
    const body = { ...rest, user_ids: members.map(Number) };
    if (group) await client.PUT(GROUP, { params: { path: { group_id: group.id } }, body });
    else await client.POST("/api/groups", { body });
    await refreshAccess();
  };
  return (
    <DialogForm action={group ? "Save" : "Create"} onSubmit={save}>
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <MultiSelect
        label="Members"
        searchable
        hidePickedOptions
        data={users.map(({ id, name }) => ({ value: String(id), label: name }))}
        {...form.getInputProps("members")}
      />
      <RightsField {...form.getInputProps("rights")} />
    </DialogForm>
  );
}
