import { Button, Group, NumberInput, Select, Switch, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconSchool } from "@tabler/icons-react";
import { useState } from "react";
import { api, client, refresh, type Schemas } from "@/api/client";
import { useSession, useSpace } from "@/app/session";
import { confirm, DialogForm, EmptyState, List, Loaded, notifyError, openDialog, Page, Section, TagChip } from "@/ui";
import { useTags } from "./shared";
import { TrainingForm } from "./TrainingForm";

type Tag = Schemas["Tag"];
type Training = Schemas["TagTraining"];

const TRAINING = "/api/spaces/{space_id}/trainings/{name}";
const refreshTags = () => refresh("/api/spaces/{space_id}/tags", "/api/spaces/{space_id}/trainings");
const train = (tag = "") => openDialog("Train a tag", <TrainingForm tag={tag} />);

function asTree(tags: Tag[], parent: string | null = null, depth = 0): (Tag & { depth: number })[] {
  const children = tags.filter((tag) => tag.parent === parent);
  return children.flatMap((tag) => [{ ...tag, depth }, ...asTree(tags, tag.name, depth + 1)]);
}

export function TagsPage() {
  const { space, path } = useSpace();
  const administrator = useSession().data?.user?.administrator ?? false;
  const remove = (name: string) =>
    confirm({
      title: `Delete the tag ${name}?`,
      message: "It is taken off all columns, in every space of this environment. Its trainings are deleted too.",
      action: "Delete tag",
      onConfirm: () =>
        client.DELETE("/api/spaces/{space_id}/tags/{name}", { params: { path: { ...path, name } } }).then(refreshTags),
    });
  return (
    <Page
      title="Tags"
      detail={`Shared by all spaces of the ${space.environment} environment`}
      actions={
        <>
          <Button variant="default" onClick={() => train()}>
            Train a tag
          </Button>
          <Button onClick={() => openDialog("New tag", <TagForm />)}>New tag</Button>
        </>
      }
    >
      <Section title="Trainings">
        <Trainings />
      </Section>
      <Section title="All tags">
        <Loaded query={useTags()}>
          {(tags) => (
            <List
              rows={asTree(tags.toSorted((a, b) => Number(a.system) - Number(b.system)))}
              name={({ name }) => name}
              columns={[
                {
                  title: "Tag",
                  width: "28%",
                  cell: ({ name, depth }) => (
                    <Group pl={depth * 20}>
                      <TagChip tag={name} />
                    </Group>
                  ),
                },
                { title: "Description", cell: ({ description }) => description },
                { title: "Kind", cell: ({ system }) => <Text c="dimmed">{system ? "Built in" : "Your own"}</Text> },
              ]}
              actions={({ name, system }) => [
                { label: "Train", onClick: () => train(name) },
                !system && administrator && { label: "Delete", danger: true, onClick: () => remove(name) },
              ]}
            />
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

function Trainings() {
  const { path } = useSpace();
  const params = ({ name }: Training) => ({ path: { ...path, name } });
  const edit = api.useMutation("patch", TRAINING, { onSuccess: refreshTags, onError: notifyError });
  const remove = (training: Training) =>
    confirm({
      title: `Delete ${training.name}?`,
      message: "Columns keep the tags that they have.",
      action: "Delete training",
      onConfirm: () => client.DELETE(TRAINING, { params: params(training) }).then(refreshTags),
    });
  return (
    <Loaded query={api.useQuery("get", "/api/spaces/{space_id}/trainings", { params: { path } })}>
      {(trainings) => (
        <List
          rows={trainings}
          name={({ name }) => name}
          empty={
            <EmptyState icon={IconSchool} title="No trainings yet">
              Train a tag on one example column, such as your product codes, and columns like it get that tag.
            </EmptyState>
          }
          columns={[
            { title: "Tag", width: "28%", cell: ({ tag }) => <TagChip tag={tag} /> },
            { title: "Training", cell: ({ name }) => name },
            { title: "Threshold", align: "right", cell: ({ threshold }) => `${Math.round(threshold * 100)}%` },
            {
              title: "In use",
              width: 90,
              cell: (training) => (
                <Switch
                  aria-label={`Use ${training.name}`}
                  checked={training.enabled}
                  onChange={({ target }) =>
                    edit.mutate({ params: params(training), body: { enabled: target.checked } })
                  }
                />
              ),
            },
          ]}
          actions={(training) => [
            { label: "Change threshold", onClick: () => openDialog(training.name, <ThresholdForm {...training} />) },
            { label: "Delete", danger: true, onClick: () => remove(training) },
          ]}
        />
      )}
    </Loaded>
  );
}

function ThresholdForm({ name, threshold }: Training) {
  const params = { path: { ...useSpace().path, name } };
  const [percent, setPercent] = useState<number | string>(Math.round(threshold * 100));
  const body = { threshold: Number(percent) / 100 };
  return (
    <DialogForm action="Save" onSubmit={() => client.PATCH(TRAINING, { params, body }).then(refreshTags)}>
      <NumberInput label="Threshold" suffix="%" min={1} max={100} required value={percent} onChange={setPercent} />
    </DialogForm>
  );
}

function TagForm() {
  const { path } = useSpace();
  const form = useForm({ initialValues: { name: "", parent: null, description: "" } });
  const create = () => client.POST("/api/spaces/{space_id}/tags", { params: { path }, body: form.values });
  return (
    <DialogForm action="Create" onSubmit={() => create().then(refreshTags)}>
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <Select
        label="Parent"
        clearable
        searchable
        data={useTags().data?.map(({ name }) => name)}
        {...form.getInputProps("parent")}
      />
      <TextInput label="Description" {...form.getInputProps("description")} />
    </DialogForm>
  );
}
