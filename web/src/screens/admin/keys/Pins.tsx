import { Button, NativeSelect, Text } from "@mantine/core";
import { useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { refreshDatasets, useDatasets } from "@/screens/datasets/shared";
import { confirm, DialogForm, List, openDialog, Section } from "@/ui";
import { refreshKeys, useKeyParams } from "./shared";

type Key = Schemas["KeyDetails"];
const DATASET = "/api/spaces/{space_id}/datasets/{name}";

/** Gives a dataset's source this key, or none, and keeps its other settings. */
async function setKey(space_id: number, { dataset: name, source }: Schemas["SourcePin"], key: string | null) {
  const { data } = await client.GET(DATASET, { params: { path: { space_id, name } } });
  const { settings } = data?.sources.find((one) => one.name === source) ?? {};
  await client.PUT(`${DATASET}/sources/{source}`, {
    params: { path: { space_id, name, source } },
    body: { settings: { ...settings, key } },
  });
  await Promise.all([refreshKeys(), refreshDatasets()]);
}

export function Pins({ of: key }: { of: Key }) {
  const { path } = useKeyParams(key.id);
  const pins = [
    ...key.sources.map((pin) => ({
      kind: "Dataset's source",
      label: `${pin.dataset} · ${pin.source}`,
      effect: "Whoever loads its files must then give a key or a password.",
      remove: () => setKey(path.space_id, pin, null),
    })),
    ...key.steps.map(({ id, label }) => ({
      kind: "Step",
      label,
      effect: "The step then works only for those who hold the key, until one of them saves it again.",
      remove: () =>
        client
          .DELETE("/api/spaces/{space_id}/keys/{key_id}/pins/{pin_id}", { params: { path: { ...path, pin_id: id } } })
          .then(refreshKeys),
    })),
  ];
  return (
    <Section
      title="Pinned in this space"
      description="There it works for anyone. To pin it to an export, choose it in that step and save the workflow."
      actions={
        key.kind !== "public_key" && (
          <Button variant="default" onClick={() => openDialog(`Pin ${key.name}`, <PinForm name={key.name} />)}>
            Pin to a source
          </Button>
        )
      }
    >
      <List
        rows={pins}
        name={({ label }) => label}
        columns={[
          { title: "Kind", width: 160, cell: ({ kind }) => <Text c="dimmed">{kind}</Text> },
          { title: "Where", cell: ({ label }) => label },
        ]}
        actions={({ label, effect, remove }) => [
          {
            label: "Unpin",
            danger: true,
            onClick: () =>
              confirm({ title: `Unpin from ${label}?`, message: effect, action: "Unpin", onConfirm: remove }),
          },
        ]}
        empty={
          <Text c="dimmed" p="sm">
            Nowhere yet.
          </Text>
        }
      />
    </Section>
  );
}

function PinForm({ name: key }: { name: string }) {
  const { path } = useSpace();
  const datasets = useDatasets().data?.map(({ name }) => name) ?? [];
  const [chosen, setChosen] = useState<Partial<Schemas["SourcePin"]>>({});
  const dataset = chosen.dataset ?? datasets[0] ?? "";
  const found = api.useQuery("get", DATASET, { params: { path: { ...path, name: dataset } } }, { enabled: !!dataset });
  const sources = found.data?.sources.map(({ name }) => name) ?? [];
  const source = chosen.source ?? sources[0] ?? "";
  return (
    <DialogForm action="Pin" onSubmit={() => setKey(path.space_id, { dataset, source }, key)}>
      <Text c="dimmed">It then opens that source's files for whoever loads them.</Text>
      <NativeSelect
        label="Dataset"
        required
        data={datasets}
        value={dataset}
        onChange={({ target }) => setChosen({ dataset: target.value })}
      />
      <NativeSelect
        label="Source"
        required
        data={sources}
        value={source}
        onChange={({ target }) => setChosen({ dataset, source: target.value })}
      />
    </DialogForm>
  );
}
