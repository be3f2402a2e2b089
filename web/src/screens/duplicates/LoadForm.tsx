import { Checkbox, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { client, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { sameName, useDatasets } from "@/screens/datasets/shared";
import { DialogForm, notify } from "@/ui";
import { STORES, type Store } from "./shared";

type Entity = Schemas["DuplicateStoreInfo"]["match"];

interface Props {
  /** Without it, a new one is made. */
  store?: Store;
  taken?: string[];
  onLoaded?: (name: string) => void;
}

export function LoadForm({ store, taken = [], onLoaded }: Props) {
  const { path } = useSpace();
  const datasets = useDatasets().data ?? [];
  const [dataset, setDataset] = useState<string | null>(null);
  const [id, setId] = useState<string | null>(null);
  const [source, setSource] = useState<string | null>(null);
  const [match, setMatch] = useState<string | null>(null);
  const [typed, setTyped] = useState<string>();
  const [relearn, setRelearn] = useState(false);
  const columnsOf = (one: string | null) => datasets.find(({ name }) => name === one)?.columns.map(({ name }) => name);
  const name = store?.name ?? typed ?? dataset ?? "";

  function choose(one: string | null) {
    setDataset(one);
    setId(columnsOf(one)?.find((column) => /(^|[^a-z])id$/i.test(column)) ?? null);
    setSource(null);
  }

  async function load() {
    if (!dataset || !id) throw new Error("Choose a dataset, and the column of its ids.");
    if (!name.trim() || name.includes("/")) throw new Error("The store needs a name, without a /.");
    if (taken.some((one) => sameName(one, name))) throw new Error("A store of this name exists already.");
    const body = { dataset, id, source, match: match as Entity | null, relearn: relearn || null };
    const { data } = await client.POST(`${STORES}/{name}/loads`, { params: { path: { ...path, name } }, body });
    notify(data?.join(" ") ?? "");
    await refresh(STORES);
    onLoaded?.(name.trim());
  }

  return (
    <DialogForm action={store ? "Load" : "Find duplicates"} onSubmit={load}>
      <Select label="Dataset" searchable data={datasets.map((one) => one.name)} value={dataset} onChange={choose} />
      <Select
        label="Id column"
        description="A later load updates the record that has the same id."
        searchable
        data={columnsOf(dataset)}
        value={id}
        onChange={setId}
      />
      {store?.has_sources !== false && (
        <Select
          label="Source column"
          description="If the rows come from several systems, each with ids of its own."
          searchable
          clearable
          data={columnsOf(dataset)}
          value={source}
          onChange={setSource}
        />
      )}
      {store ? (
        <Checkbox
          label="Learn the weights again from all the records"
          checked={relearn}
          onChange={({ target }) => setRelearn(target.checked)}
        />
      ) : (
        <>
          <Select
            label="A cluster stands for"
            placeholder="What the columns suggest"
            clearable
            data={["people", "households", "organisations"]}
            value={match}
            onChange={setMatch}
          />
          <TextInput label="Name of the store" value={name} onChange={({ target }) => setTyped(target.value)} />
        </>
      )}
    </DialogForm>
  );
}
