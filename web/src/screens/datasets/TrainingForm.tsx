import { NativeSelect, NumberInput, Text } from "@mantine/core";
import { useState } from "react";
import { client, refresh } from "@/api/client";
import { useSpace } from "@/app/session";
import { DialogForm, notify } from "@/ui";
import { useDatasets, useTags } from "./shared";

export function TrainingForm(given: { tag?: string; dataset?: string; column?: string }) {
  const { path } = useSpace();
  const [body, setBody] = useState({ tag: "", dataset: "", column: "", ...given });
  const [percent, setPercent] = useState<number | string>("");
  const datasets = useDatasets().data ?? [];
  const choices = {
    tag: useTags().data ?? [],
    dataset: datasets,
    column: datasets.find(({ name }) => name === body.dataset)?.columns ?? [],
  };
  const choice = (what: keyof typeof choices, label: string) => (
    <NativeSelect
      label={label}
      required
      data={["", ...choices[what].map(({ name }) => name)]}
      value={body[what]}
      onChange={({ target }) => setBody({ ...body, ...(what === "dataset" && { column: "" }), [what]: target.value })}
    />
  );
  const train = async () => {
    await client.POST("/api/spaces/{space_id}/trainings", {
      params: { path },
      body: { ...body, threshold: percent === "" ? null : Number(percent) / 100 },
    });
    notify(`New columns like this one will be tagged ${body.tag}.`);
    await refresh("/api/spaces/{space_id}/trainings");
  };
  return (
    <DialogForm action="Train" onSubmit={train}>
      <Text c="dimmed">Siftwell learns the shapes of an example column's values. It keeps none of them.</Text>
      {choice("tag", "Tag")}
      {choice("dataset", "Dataset")}
      {choice("column", "Example column")}
      <NumberInput
        label="Threshold"
        description="How alike a column must be."
        placeholder="As the examples suggest"
        suffix="%"
        min={1}
        max={100}
        value={percent}
        onChange={setPercent}
      />
    </DialogForm>
  );
}
