import { ActionIcon, Button, Checkbox, FileInput, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { IconX } from "@tabler/icons-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { client } from "@/api/client";
import { useSession, useSpace } from "@/app/session";
import { DialogForm, notify } from "@/ui";
import { datasetPage, refreshDatasets, TYPES } from "./shared";
import { send } from "./upload/send";

function useOpening() {
  const { link } = useSpace();
  const navigate = useNavigate();
  return (name?: string | null) => refreshDatasets().then(() => navigate(link(datasetPage(name ?? ""))));
}

export function EmptyDataset() {
  const { path } = useSpace();
  const form = useForm({ initialValues: { name: "", single_batch: false, columns: [{ name: "", type: "" }] } });

  async function create() {
    const name = form.values.name.trim();
    const named = form.values.columns.filter((column) => column.name.trim());
    const columns = named.map((column) => ({ name: column.name.trim(), type: column.type || null }));
    const body = { columns, single_batch: form.values.single_batch };
    await client.PUT("/api/spaces/{space_id}/datasets/{name}", { params: { path: { ...path, name } }, body });
    return name;
  }

  return (
    <DialogForm action="Create" onSubmit={create} afterwards={useOpening()}>
      <TextInput label="Name" required data-autofocus {...form.getInputProps("name")} />
      <Checkbox
        label="Each load replaces the one before"
        {...form.getInputProps("single_batch", { type: "checkbox" })}
      />
      <Text c="dimmed">Every batch must have these columns. Without any, the first batch gives them.</Text>
      {form.values.columns.map((_, index) => (
        <Group key={index} gap="xs" wrap="nowrap">
          <TextInput
            flex={1}
            aria-label={`Column ${index + 1}`}
            placeholder="Column"
            {...form.getInputProps(`columns.${index}.name`)}
          />
          <NativeSelect
            aria-label={`Type of column ${index + 1}`}
            data={[{ value: "", label: "as first loaded" }, ...TYPES]}
            {...form.getInputProps(`columns.${index}.type`)}
          />
          <ActionIcon aria-label={`Remove column ${index + 1}`} onClick={() => form.removeListItem("columns", index)}>
            <IconX size={14} />
          </ActionIcon>
        </Group>
      ))}
      <Button variant="subtle" w="fit-content" onClick={() => form.insertListItem("columns", { name: "", type: "" })}>
        Add column
      </Button>
    </DialogForm>
  );
}

export function ImportDataset() {
  const { path } = useSpace();
  const [file, setFile] = useState<File | null>(null);
  const [name, setName] = useState("");

  async function take() {
    if (!file) throw new Error("Choose a file first.");
    const params = { path: { ...path, upload_id: (await send(path.space_id, file)).id } };
    const body = { name: name.trim() || null };
    return (await client.POST("/api/spaces/{space_id}/uploads/{upload_id}/dataset", { params, body })).data?.name;
  }

  return (
    <DialogForm action="Import" onSubmit={take} afterwards={useOpening()}>
      <FileInput label="File" placeholder="Choose a .dataset file" value={file} onChange={setFile} />
      <TextInput label="Name" placeholder="As it was" value={name} onChange={({ target }) => setName(target.value)} />
    </DialogForm>
  );
}

export function CopyDataset({ dataset }: { dataset: string }) {
  const { path } = useSpace();
  const spaces = useSession().data?.spaces.filter(({ role }) => role !== "consumer") ?? [];
  const form = useForm({ initialValues: { name: `${dataset} copy`, space: String(path.space_id) } });
  const copy = () =>
    client
      .POST("/api/spaces/{space_id}/datasets/{name}/copies", {
        params: { path: { ...path, name: dataset } },
        body: { name: form.values.name, space_id: Number(form.values.space) },
      })
      .then(refreshDatasets);
  return (
    <DialogForm action="Copy" onSubmit={copy} afterwards={() => notify("Copied.")}>
      <NativeSelect
        label="To the space"
        description="Its designers get all the rows. To give them only some, share a view."
        data={spaces.map(({ id, environment, name }) => ({ value: String(id), label: `${environment}/${name}` }))}
        {...form.getInputProps("space")}
      />
      <TextInput label="Name" required {...form.getInputProps("name")} />
    </DialogForm>
  );
}
