import { Anchor, Button, Group, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { useState } from "react";
import { Link, useSearchParams } from "react-router";
import { api, client, refresh } from "@/api/client";
import { confirm, EmptyState, Errors, List, Loaded, notify } from "@/ui";
import { Comparison } from "./Comparison";
import { label, named, percent, STORES, type Store, type Stored, useDeciding, useStoreParams } from "./shared";

const MOST_HITS = 9;
const MOST_COLUMNS = 6;

export function ClusterLink({ id }: { id: number }) {
  return (
    <Anchor component={Link} to={`?tab=search&cluster=${id}`}>
      {id}
    </Anchor>
  );
}

function Decidable({ store, records }: { store: Store; records: Stored[] }) {
  const { mutate } = useDeciding(store);
  return (
    <Comparison
      key={records.map(label).join()}
      store={store}
      records={records}
      onDecide={(verdict) => mutate(verdict, { onSuccess: () => notify("The decision is saved.") })}
    />
  );
}

function Cluster({ store, id }: { store: Store; id: number }) {
  const path = { ...useStoreParams(store).path, cluster_id: id };
  const query = api.useQuery("get", `${STORES}/{name}/clusters/{cluster_id}`, { params: { path } });
  return <Loaded query={query}>{(records) => <Decidable store={store} records={records} />}</Loaded>;
}

function Hits({ store, values }: { store: Store; values: Record<string, string> }) {
  const params = useStoreParams(store);
  const query = api.useQuery("post", `${STORES}/{name}/search`, { params, body: { values, limit: MOST_HITS } });
  const remove = (record: Stored) =>
    confirm({
      title: `Delete ${label(record)}?`,
      message: "Its values are erased from the store. It comes back if it is loaded again.",
      action: "Delete record",
      onConfirm: () =>
        client
          .POST(`${STORES}/{name}/deletions`, { params, body: { records: [named(record)] } })
          .then(() => refresh(STORES)),
    });
  if (query.error) return <Errors error={query.error} />;
  return (
    <Loaded query={query}>
      {(hits) => (
        <>
          <List
            rows={hits}
            name={({ record }) => label(record)}
            empty={<EmptyState icon={IconSearch} title="No record is like that" />}
            columns={[
              { title: "Record", cell: ({ record }) => <Text fw={500}>{label(record)}</Text> },
              ...store.compared_columns.slice(0, MOST_COLUMNS).map((title) => ({
                title,
                cell: ({ record }: { record: Stored }) => record.values[store.columns.indexOf(title)],
              })),
              { title: "Cluster", align: "right", cell: ({ record }) => <ClusterLink id={record.cluster_id} /> },
              { title: "Probability", align: "right", width: 110, cell: ({ probability }) => percent(probability) },
            ]}
            actions={({ record }) => [{ label: "Delete", danger: true, onClick: () => remove(record) }]}
          />
          {hits.length > 1 && <Decidable store={store} records={hits.map(({ record }) => record)} />}
        </>
      )}
    </Loaded>
  );
}

export function Search({ store }: { store: Store }) {
  const [address, setAddress] = useSearchParams();
  const cluster = Number(address.get("cluster"));
  const [typed, setTyped] = useState(new Map<string, string>());
  const [wanted, setWanted] = useState<Record<string, string>>();
  const filled = [...typed].filter(([, text]) => text.trim());
  return (
    <Stack>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setWanted(Object.fromEntries(filled));
          setAddress({ tab: "search" }, { replace: true });
        }}
      >
        <Group align="end" wrap="nowrap">
          <SimpleGrid cols={{ base: 2, md: 5 }} spacing="xs" flex={1}>
            {store.compared_columns.map((name) => (
              <TextInput
                key={name}
                label={name}
                value={typed.get(name) ?? ""}
                onChange={({ target }) => setTyped(new Map(typed).set(name, target.value))}
              />
            ))}
          </SimpleGrid>
          <Button type="submit" disabled={!filled.length} leftSection={<IconSearch size={14} />}>
            Search
          </Button>
        </Group>
      </form>
      {cluster ? (
        <Cluster store={store} id={cluster} />
      ) : wanted ? (
        <Hits store={store} values={wanted} />
      ) : (
        <Text c="dimmed">Fill in what you know. The spelling need not be exact.</Text>
      )}
    </Stack>
  );
}
