import { Anchor, Button, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Link, useNavigate } from "react-router";
import { api, client } from "@/api/client";
import { type Space, useSession, useSpace } from "@/app/session";
import { ActionMenu, confirm, DialogForm, List, Loaded, openDialog, Section } from "@/ui";
import { refreshAccess } from "./shared";

const DEFAULT = "default";
const SPACE = "/api/spaces/{space_id}";

interface Named {
  name: string;
  description: string;
}

export function Spaces() {
  const current = useSpace().space;
  const navigate = useNavigate();
  const spaces = useSession().data?.spaces ?? [];
  const remove = (name: string, message: string, isCurrent: boolean, send: () => Promise<unknown>) =>
    confirm({
      title: `Delete ${name}?`,
      message,
      action: "Delete",
      onConfirm: async () => {
        await send();
        await refreshAccess();
        if (isCurrent) await navigate("/");
      },
    });
  const actions = (space: Space) => {
    const params = { path: { space_id: space.id } };
    const save = ({ description }: Named) => client.PATCH(SPACE, { params, body: { description } });
    return [
      { label: "Edit", onClick: () => openDialog(space.name, <NamedForm existing={space} save={save} />) },
      { label: "Members", onClick: () => navigate(`/spaces/${space.id}/administration/members`) },
      space.name !== DEFAULT && {
        label: "Delete",
        danger: true,
        onClick: () =>
          remove(space.name, "Only an empty space can be deleted.", space.id === current.id, () =>
            client.DELETE(SPACE, { params }),
          ),
      },
    ];
  };
  const newEnvironment = () =>
    openDialog("New environment", <NamedForm save={(body) => client.POST("/api/environments", { body })} />);
  const newSpace = (environment: string) =>
    openDialog(
      `New space in ${environment}`,
      <NamedForm save={(named) => client.POST("/api/spaces", { body: { ...named, environment } })} />,
    );
  const removeEnvironment = (name: string) =>
    remove(name, "Its spaces must be empty. Its tags and keys are lost.", name === current.environment, () =>
      client.DELETE("/api/environments/{name}", { params: { path: { name } } }),
    );
  return (
    <Section
      description="A space holds a team's datasets and workflows. The spaces of an environment share tags and keys, and can share views."
      actions={
        <Button variant="default" onClick={newEnvironment}>
          New environment
        </Button>
      }
    >
      <Loaded query={api.useQuery("get", "/api/environments")}>
        {(environments) => (
          <Stack gap="xl" mt="lg">
            {environments.map(({ name, description }) => (
              <Section
                key={name}
                title={`Environment ${name}`}
                description={description}
                actions={
                  <>
                    <ActionMenu
                      label={`Actions for the environment ${name}`}
                      actions={[
                        name !== DEFAULT && { label: "Delete", danger: true, onClick: () => removeEnvironment(name) },
                      ]}
                    />
                    <Button onClick={() => newSpace(name)}>New space</Button>
                  </>
                }
              >
                <List
                  rows={spaces.filter(({ environment }) => environment === name)}
                  name={(space) => space.name}
                  columns={[
                    {
                      title: "Space",
                      width: "30%",
                      cell: (space) => (
                        <Anchor component={Link} to={`/spaces/${space.id}`} fw={500}>
                          {space.name}
                        </Anchor>
                      ),
                    },
                    { title: "Description", cell: (space) => <Text c="dimmed">{space.description}</Text> },
                    { title: "Id", width: 90, align: "right", cell: ({ id }) => id },
                  ]}
                  actions={actions}
                />
              </Section>
            ))}
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}

function NamedForm({ existing, save }: { existing?: Named; save: (named: Named) => Promise<unknown> }) {
  const form = useForm({ initialValues: { name: existing?.name ?? "", description: existing?.description ?? "" } });
  return (
    <DialogForm action={existing ? "Save" : "Create"} onSubmit={() => save(form.values).then(refreshAccess)}>
      {!existing && <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />}
      <TextInput label="Description" data-autofocus {...form.getInputProps("description")} />
    </DialogForm>
  );
}
