import { Button, NativeSelect, Radio, Stack, Text } from "@mantine/core";
import { IconUsers } from "@tabler/icons-react";
import { useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { ROLES, type Role, useSpace } from "@/app/session";
import { capitalised, confirm, DialogForm, EmptyState, List, Loaded, notifyError, openDialog, Section } from "@/ui";
import { type Holder, HoldersField, holderOf, refreshAccess, Who } from "./shared";

const ROLE = "/api/spaces/{space_id}/roles/{kind}/{holder_id}";
const CAN: Record<Role, string> = {
  consumer: "Sees only the views and reports that are exposed to consumers.",
  designer: "Loads and reads all the data, and builds and runs workflows.",
  administrator: "Also gives roles, and reads the space's audit log.",
};

function useRoleOf() {
  const { path } = useSpace();
  return ({ kind, id }: Omit<Holder, "name">) => ({ path: { ...path, kind, holder_id: id } });
}

export function Members() {
  const { space, path } = useSpace();
  const roleOf = useRoleOf();
  const members = api.useQuery("get", "/api/spaces/{space_id}/roles", { params: { path } });
  const assign = api.useMutation("put", ROLE, { onSuccess: refreshAccess, onError: notifyError });
  const remove = (member: Schemas["Assignment"]) =>
    confirm({
      title: `Remove ${member.name}?`,
      message: `They lose this role in ${space.name}. What they have made stays.`,
      action: "Remove",
      onConfirm: () => client.DELETE(ROLE, { params: roleOf(member) }).then(refreshAccess),
    });
  return (
    <Loaded query={members}>
      {(rows) => (
        <Section
          description={`Who can use the space ${space.name}, besides the server's administrators. Of a person's roles, the highest counts.`}
          actions={<Button onClick={() => openDialog("Add members", <AddForm present={rows} />)}>Add members</Button>}
        >
          <List
            rows={rows}
            name={({ kind, name }) => `${kind} ${name}`}
            empty={
              <EmptyState icon={IconUsers} title="No members yet">
                Add users or groups, and choose what they can do here.
              </EmptyState>
            }
            columns={[
              { title: "Name", cell: ({ name, kind }) => <Who name={name} kind={kind} /> },
              {
                title: "Role",
                width: 180,
                cell: (member) => (
                  <NativeSelect
                    aria-label={`Role of ${member.name}`}
                    my={-4}
                    data={ROLES.map((role) => ({ value: role, label: capitalised(role) }))}
                    value={member.role}
                    onChange={({ target }) =>
                      assign.mutate({ params: roleOf(member), body: { role: target.value as Role } })
                    }
                  />
                ),
              },
              { title: "What that allows", width: "50%", cell: ({ role }) => <Text c="dimmed">{CAN[role]}</Text> },
            ]}
            actions={(member) => [{ label: "Remove", danger: true, onClick: () => remove(member) }]}
          />
        </Section>
      )}
    </Loaded>
  );
}

function AddForm({ present }: { present: Holder[] }) {
  const roleOf = useRoleOf();
  const [chosen, setChosen] = useState<string[]>([]);
  const [role, setRole] = useState<Role>("designer");
  const add = async () => {
    if (!chosen.length) throw new Error("Choose at least one user or group.");
    await Promise.all(chosen.map((one) => client.PUT(ROLE, { params: roleOf(holderOf(one)), body: { role } })));
    await refreshAccess();
  };
  return (
    <DialogForm action="Add" onSubmit={add}>
      <Radio.Group label="Role" value={role} onChange={(value) => setRole(value as Role)}>
        <Stack gap="xs" mt={6}>
          {ROLES.map((one) => (
            <Radio key={one} value={one} label={capitalised(one)} description={CAN[one]} />
          ))}
        </Stack>
      </Radio.Group>
      <HoldersField except={present} value={chosen} onChange={setChosen} />
    </DialogForm>
  );
}
