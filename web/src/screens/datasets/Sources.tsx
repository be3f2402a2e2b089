import { Badge, Button, Checkbox, Group, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconFileImport } from "@tabler/icons-react";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, DialogForm, describe, EmptyState, List, openDialog, Section } from "@/ui";
import { type Dataset, refreshDatasets, sameName } from "./shared";
import { FailedFiles, useDropzones } from "./sources/FailedFiles";
import { FileFields } from "./sources/FileFields";
import { OriginFields } from "./sources/OriginFields";
import { Reads, RefreshButton } from "./sources/Reads";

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
  const zones = useDropzones(dataset);
  return (
    <Stack gap="lg">
      <Section
        description="A source remembers how its rows are read. It is on an external system, or has a folder to drop files in."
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
            {
              title: "Reads",
              width: "45%",
              cell: (source) => <Reads source={source} zone={zones.find((zone) => zone.source === source.name)} />,
            },
            { title: "Settings", cell: ({ settings }) => describe(settings) || "Everything is detected" },
            {
              title: "",
              width: 110,
              align: "right",
              cell: ({ name, origin }) => origin && <RefreshButton dataset={dataset.name} source={name} />,
            },
          ]}
          actions={(source) => [
            { label: "Edit", onClick: () => edit(source) },
            { label: "Delete", danger: true, onClick: () => remove(source) },
          ]}
        />
      </Section>
      <FailedFiles dataset={dataset} zones={zones} />
    </Stack>
  );
}

function SourceForm({ dataset, source }: { dataset: Dataset; source?: Source }) {
  const { path } = useSpace();
  const form = useForm<Omit<Source, "refreshed_at" | "refresh_error">>({
    initialValues: source ?? {
      name: "",
      external_label: "",
      is_default: false,
      settings: {},
      origin: null,
      refresh_seconds: null,
    },
  });
  const { name, settings, is_default, external_label, origin, refresh_seconds } = form.values;
  const save = async () => {
    if (!source && dataset.sources.some((other) => sameName(other.name, name))) {
      throw new Error("A source of this name exists already.");
    }
    await client.PUT(SOURCE, {
      params: { path: { ...path, name: dataset.name, source: name } },
      body: {
        settings,
        is_default,
        external_label: external_label || null,
        origin,
        refresh_seconds: origin && refresh_seconds,
      },
    });
    await refreshDatasets();
  };
  return (
    <DialogForm action="Save" onSubmit={save}>
      <SimpleGrid cols={2} verticalSpacing="xs">
        <TextInput label="Name" required disabled={Boolean(source)} data-autofocus {...form.getInputProps("name")} />
        <TextInput
          label="External label, which names its dropzone"
          placeholder="Made from the name"
          {...form.getInputProps("external_label")}
        />
      </SimpleGrid>
      <OriginFields
        origin={origin}
        onChange={(changed) => form.setFieldValue("origin", changed)}
        seconds={refresh_seconds}
        onSeconds={(seconds) => form.setFieldValue("refresh_seconds", seconds)}
        none="Uploads, and its dropzone"
      />
      {(!origin || origin.file) && (
        <FileFields settings={settings} onChange={(changed) => form.setFieldValue("settings", changed)} />
      )}
      <Checkbox
        label="The default source"
        disabled={source?.is_default}
        {...form.getInputProps("is_default", { type: "checkbox" })}
      />
    </DialogForm>
  );
}
