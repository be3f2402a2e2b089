import { Badge, Button, Checkbox, Group, NativeSelect, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconFileImport } from "@tabler/icons-react";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, DialogForm, describe, EmptyState, List, openDialog, Section } from "@/ui";
import { ParseFields } from "./ParseFields";
import { type Dataset, refreshDatasets, sameName, useKeyNames } from "./shared";

type Source = Schemas["DatasetSource"];
const SOURCE = "/api/spaces/{space_id}/datasets/{name}/sources/{source}";

export function Sources({ dataset }: { dataset: Dataset }) {
  const path = { ...useSpace().path, name: dataset.name };
  const edit = (source?: Source) =>
    openDialog(source?.name ?? "New source", <SourceForm dataset={dataset} source={source} />, "lg");
  const remove = ({ name: source }: Source) =>
    confirm({
      title: `Delete the source ${source}?`,
      message: "Its settings are forgotten. Its batches stay.",
      action: "Delete source",
      onConfirm: () => client.DELETE(SOURCE, { params: { path: { ...path, source } } }).then(refreshDatasets),
    });
  return (
    <Section
      description="Each source remembers how its files are read, such as those of one supplier."
      actions={
        <Button variant="default" onClick={() => edit()}>
          New source
        </Button>
      }
    >
      <List
        rows={dataset.sources}
        name={({ name }) => name}
        empty={
          <EmptyState icon={IconFileImport} title="No sources">
            The first file that is loaded makes one.
          </EmptyState>
        }
        columns={[
          {
            title: "Name",
            cell: ({ name, is_default }) => (
              <Group gap="xs">
                <Text fw={500}>{name}</Text>
                {is_default && <Badge>Default</Badge>}
              </Group>
            ),
          },
          { title: "Settings", cell: ({ settings }) => describe(settings) || "Everything is detected" },
          { title: "External label", cell: ({ external_label }) => <Text c="dimmed">{external_label}</Text> },
        ]}
        actions={(source) => [
          { label: "Edit", onClick: () => edit(source) },
          { label: "Delete", danger: true, onClick: () => remove(source) },
        ]}
      />
    </Section>
  );
}

function SourceForm({ dataset, source }: { dataset: Dataset; source?: Source }) {
  const { path } = useSpace();
  const keys = useKeyNames();
  const form = useForm<Source>({
    initialValues: source ?? { name: "", external_label: "", is_default: false, settings: {} },
  });
  const { name, settings, is_default, external_label } = form.values;
  const save = async () => {
    if (!source && dataset.sources.some((other) => sameName(other.name, name))) {
      throw new Error("A source of this name exists already.");
    }
    await client.PUT(SOURCE, {
      params: { path: { ...path, name: dataset.name, source: name } },
      body: { settings, is_default, external_label: external_label || null },
    });
    await refreshDatasets();
  };
  return (
    <DialogForm action="Save" onSubmit={save}>
      <SimpleGrid cols={2} verticalSpacing="xs">
        <TextInput label="Name" required disabled={Boolean(source)} data-autofocus {...form.getInputProps("name")} />
        <TextInput label="External label" placeholder="Made from the name" {...form.getInputProps("external_label")} />
      </SimpleGrid>
      <ParseFields settings={settings} onChange={(changed) => form.setFieldValue("settings", changed)} />
      <NativeSelect
        label="Encryption key"
        description="It opens this source's files for whoever loads them, and is not shown to them."
        data={[{ value: "", label: "None" }, ...new Set([...keys, ...(settings.key ? [settings.key] : [])])]}
        value={settings.key ?? ""}
        onChange={({ target }) => form.setFieldValue("settings", { ...settings, key: target.value || null })}
      />
      <Checkbox
        label="The default source"
        disabled={source?.is_default}
        {...form.getInputProps("is_default", { type: "checkbox" })}
      />
    </DialogForm>
  );
}
