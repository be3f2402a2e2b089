import { Button, Checkbox, NumberInput, SimpleGrid, Stack, Textarea, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { Errors, notify } from "@/ui";
import { FeedHint } from "../admin/OData";
import { type Dataset, datasetPage, refreshDatasets } from "./shared";

export function Details({ dataset }: { dataset: Dataset }) {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const form = useForm({ initialValues: { ...dataset.details, name: dataset.name } });
  const save = api.useMutation("patch", "/api/spaces/{space_id}/datasets/{name}", {
    onSuccess: async ({ name }) => {
      if (name === dataset.name) await refreshDatasets();
      else await navigate(link(`${datasetPage(name)}?tab=settings`), { replace: true });
      notify("Saved.");
    },
  });
  const limit = (name: "max_batches" | "max_age_days") => ({
    value: form.values[name] ?? "",
    onChange: (value: number | string) => form.setFieldValue(name, value === "" ? null : Number(value)),
    placeholder: "No limit",
    min: 1,
    allowDecimal: false,
  });
  const tick = (name: string) => form.getInputProps(name, { type: "checkbox" });
  return (
    <form
      onSubmit={form.onSubmit(({ name, ...details }) =>
        save.mutate({ params: { path: { ...path, name: dataset.name } }, body: { name, details } }),
      )}
    >
      <Stack gap="sm" maw={620}>
        <TextInput
          label="Name"
          description="Views and workflows find the dataset by its name."
          required
          {...form.getInputProps("name")}
        />
        <TextInput label="Summary" {...form.getInputProps("summary")} />
        <Textarea label="Description" autosize minRows={3} {...form.getInputProps("description")} />
        <TextInput label="External label" {...form.getInputProps("external_label")} />
        <SimpleGrid cols={3}>
          <NumberInput label="Batches to keep" description="A load deletes the oldest." {...limit("max_batches")} />
          <NumberInput label="Days to keep a batch" description="Older ones are deleted." {...limit("max_age_days")} />
          <NumberInput
            label="Compression"
            description="From 0 (none) to 19."
            min={0}
            max={19}
            allowDecimal={false}
            {...form.getInputProps("compression")}
          />
        </SimpleGrid>
        <Checkbox label="Each load replaces the one before" {...tick("single_batch")} />
        <Checkbox label="Workflows may delete the batches that they have read" {...tick("allow_batch_deletion")} />
        <Checkbox label="Tag new columns automatically" {...tick("auto_tag")} />
        <Checkbox
          label="Runs may refresh it from its default source"
          description="If that is an external system, and the step and the run ask for it too."
          {...tick("auto_refresh")}
        />
        <Checkbox
          label="Publish it to Excel, Power BI and other OData clients"
          description={<FeedHint dataset={dataset.name} />}
          {...tick("odata")}
        />
        <Errors error={save.error} />
        <Button type="submit" w="fit-content" loading={save.isPending}>
          Save
        </Button>
      </Stack>
    </form>
  );
}
