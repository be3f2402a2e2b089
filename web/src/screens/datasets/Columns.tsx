import { Button, Checkbox, Group, MultiSelect, NativeSelect, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api, client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { DialogForm, List, notify, notifyError, openDialog, Section, TagChip, TypeChip } from "@/ui";
import { type Dataset, refreshDatasets, TYPES, useTags } from "./shared";
import { TrainingForm } from "./TrainingForm";

type Column = Schemas["DatasetColumn"];

export function Columns({ dataset }: { dataset: Dataset }) {
  const params = { path: { ...useSpace().path, name: dataset.name } };
  const tagging = api.useMutation("post", "/api/spaces/{space_id}/datasets/{name}/tagging", {
    onError: notifyError,
    onSuccess: () => refreshDatasets().then(() => notify("The tags that were recognised have been added.")),
  });
  const takeBack = api.useMutation("post", "/api/spaces/{space_id}/datasets/{name}/decision", {
    onError: notifyError,
    onSuccess: refreshDatasets,
  });
  return (
    <Section
      description="Every batch must fit these names and types. Tags say what a column holds, and lead to suggested rules."
      actions={
        <Button variant="default" loading={tagging.isPending} onClick={() => tagging.mutate({ params })}>
          Recognise tags
        </Button>
      }
    >
      <List
        rows={dataset.columns}
        name={({ name }) => name}
        columns={[
          { title: "Name", width: "24%", cell: ({ name }) => <Text fw={500}>{name}</Text> },
          {
            title: "Type",
            width: 170,
            cell: ({ type, optional }) => (
              <Group gap={6}>
                <TypeChip type={type} />
                {optional && <Text c="dimmed">optional</Text>}
              </Group>
            ),
          },
          {
            title: "Tags",
            width: "24%",
            cell: ({ tags }) => (
              <Group gap={4}>
                {tags.map((tag) => (
                  <TagChip key={tag} tag={tag} />
                ))}
              </Group>
            ),
          },
          { title: "Summary", cell: ({ summary }) => <Text c="dimmed">{summary}</Text> },
        ]}
        actions={(column) => [
          { label: "Edit", onClick: () => openDialog(column.name, <ColumnForm dataset={dataset} column={column} />) },
          {
            label: "Train a tag on it",
            onClick: () => openDialog("Train a tag", <TrainingForm dataset={dataset.name} column={column.name} />),
          },
        ]}
      />
      {dataset.excluded.map((name) => (
        <Group key={name} gap="xs" mt="xs">
          <Text c="dimmed">Loads leave out the column “{name}”.</Text>
          <Button
            variant="subtle"
            size="compact-xs"
            onClick={() => takeBack.mutate({ params, body: { accept: [name] } })}
          >
            Stop leaving it out
          </Button>
        </Group>
      ))}
    </Section>
  );
}

function ColumnForm({ dataset, column }: { dataset: Dataset; column: Column }) {
  const params = { path: { ...useSpace().path, name: dataset.name } };
  const tags = useTags().data?.map(({ name }) => name) ?? column.tags;
  const form = useForm({ initialValues: column });
  const { type, summary, optional, tags: chosen } = form.values;
  const body = { column: column.name, summary, optional, tags: chosen, type: type === column.type ? null : type };
  return (
    <DialogForm
      action="Save"
      onSubmit={() =>
        client.PATCH("/api/spaces/{space_id}/datasets/{name}/columns", { params, body }).then(refreshDatasets)
      }
    >
      <NativeSelect
        label="Type"
        description="It must take all the values that are stored."
        data={[...new Set([...TYPES, column.type])]}
        {...form.getInputProps("type")}
      />
      <MultiSelect label="Tags" searchable data={tags} {...form.getInputProps("tags")} />
      <TextInput label="Summary" {...form.getInputProps("summary")} />
      <Checkbox label="A batch may lack this column" {...form.getInputProps("optional", { type: "checkbox" })} />
    </DialogForm>
  );
}
