import { Anchor, Badge, Button, Checkbox, Group, Switch, Text, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconEye } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, client, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, DialogForm, EmptyState, List, type ListColumn, Loaded, notifyError, openDialog, Page } from "@/ui";

type View = Schemas["SpaceView"];

const refreshViews = () => refresh("/api/spaces/{space_id}/views");

export function ViewsPage() {
  const { path, link, may } = useSpace();
  const views = api.useQuery("get", "/api/spaces/{space_id}/views", { params: { path } });
  const expose = api.useMutation("put", "/api/spaces/{space_id}/exposed", {
    onSuccess: refreshViews,
    onError: notifyError,
  });
  const columns: ListColumn<View>[] = [
    {
      title: "Name",
      cell: ({ name }) => (
        <Anchor component={Link} to={link(`explore?view=${encodeURIComponent(name)}`)} fw={500}>
          {name}
        </Anchor>
      ),
    },
    { title: "Summary", cell: ({ summary }) => <Text c="dimmed">{summary}</Text> },
  ];
  const forDesigners: ListColumn<View>[] = [
    {
      title: "Sharing",
      cell: ({ shared_by, shared_with }) => (
        <Group gap={4}>
          {shared_by && <Badge color="blue">From {shared_by}</Badge>}
          {shared_with.map((space) => (
            <Badge key={space}>With {space}</Badge>
          ))}
        </Group>
      ),
    },
    {
      title: "Consumers see it",
      width: 140,
      cell: ({ name, exposed }) => (
        <Switch
          aria-label={`Consumers see ${name}`}
          checked={exposed}
          onChange={() => expose.mutate({ params: { path }, body: { kind: "view", name, exposed: !exposed } })}
        />
      ),
    },
  ];
  const remove = ({ name, shared_by }: View) =>
    confirm({
      title: `${shared_by ? "Remove" : "Delete"} ${name}?`,
      message: shared_by
        ? `This space can no longer read it. It stays in ${shared_by}.`
        : "Whatever reads it will fail, also in the spaces that it is shared with. Its datasets stay.",
      action: shared_by ? "Remove view" : "Delete view",
      onConfirm: () =>
        client
          .DELETE("/api/spaces/{space_id}/views/{name}", { params: { path: { ...path, name } } })
          .then(refreshViews),
    });
  const actions = (view: View) => [
    !view.shared_by && { label: "Share", onClick: () => openDialog(`Share ${view.name}`, <ShareForm view={view} />) },
    !view.shared_by && { label: "Edit", onClick: () => openDialog(view.name, <EditForm view={view} />, "xl") },
    { label: view.shared_by ? "Remove" : "Delete", danger: true, onClick: () => remove(view) },
  ];
  const designer = may("designer");
  const start = (
    <Button component={Link} to={link("datasets")} variant="default">
      Go to the datasets
    </Button>
  );
  return (
    <Page title="Views">
      <Loaded query={views}>
        {(rows) => (
          <List
            rows={rows}
            name={({ name }) => name}
            columns={designer ? [...columns, ...forDesigners] : columns}
            actions={designer ? actions : undefined}
            empty={
              <EmptyState icon={IconEye} title="No views yet" action={designer && start}>
                {designer
                  ? "Explore a dataset, and save what you did as a view. It always shows the current rows, and can be shared."
                  : "A designer of this space chooses which views you see."}
              </EmptyState>
            }
          />
        )}
      </Loaded>
    </Page>
  );
}

function EditForm({ view: { name, summary, document, output } }: { view: View }) {
  const { path } = useSpace();
  const form = useForm({ initialValues: { summary, document: document ?? "", output: output ?? "" } });
  const body = { ...form.values, name, replace: true };
  const save = () => client.POST("/api/spaces/{space_id}/views", { params: { path }, body }).then(refreshViews);
  return (
    <DialogForm action="Save" onSubmit={save}>
      <TextInput label="Summary" data-autofocus {...form.getInputProps("summary")} />
      <Textarea
        label="Steps"
        description="Whoever reads the view gets the change at once."
        autosize
        maxRows={20}
        spellCheck={false}
        styles={{ input: { fontFamily: "monospace" } }}
        {...form.getInputProps("document")}
      />
      <TextInput label="Rows from" placeholder="The last step" {...form.getInputProps("output")} />
    </DialogForm>
  );
}

function ShareForm({ view }: { view: View }) {
  const path = { ...useSpace().path, name: view.name };
  const neighbours = api.useQuery("get", "/api/spaces/{space_id}/neighbours", { params: { path: useSpace().path } });
  const [shared, setShared] = useState(view.shared_with);
  const [chosen, setChosen] = useState(view.shared_with);
  const save = async () => {
    try {
      for (const space of shared.filter((one) => !chosen.includes(one))) {
        const params = { path: { ...path, space } };
        await client.DELETE("/api/spaces/{space_id}/views/{name}/shares/{space}", { params });
        setShared((all) => all.filter((one) => one !== space));
      }
      for (const space of chosen.filter((one) => !shared.includes(one))) {
        await client.POST("/api/spaces/{space_id}/views/{name}/shares", { params: { path }, body: { space } });
        setShared((all) => [...all, space]);
      }
    } finally {
      await refreshViews();
    }
  };
  return (
    <DialogForm action="Save" onSubmit={save}>
      <Text c="dimmed">These spaces get the view's current rows, but neither its steps nor its datasets.</Text>
      {neighbours.data?.length === 0 && <Text>This environment has no other space yet.</Text>}
      <Checkbox.Group aria-label="Spaces" value={chosen} onChange={setChosen}>
        {neighbours.data?.map((space) => (
          <Checkbox key={space} value={space} label={space} mb="xs" />
        ))}
      </Checkbox.Group>
    </DialogForm>
  );
}
