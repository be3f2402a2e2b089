import { Text } from "@mantine/core";
import { api, client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, List, notify, notifyError, RelativeTime, Section } from "@/ui";
import { type Dataset, refreshDatasets } from "../shared";

const DROPZONES = "/api/spaces/{space_id}/datasets/{name}/dropzones";
const WATCH_MS = 2000;

export function useDropzones(dataset: Dataset): Schemas["DropzoneState"][] {
  const params = { path: { ...useSpace().path, name: dataset.name } };
  const watching = { refetchInterval: WATCH_MS };
  api.useQuery("get", "/api/spaces/{space_id}/datasets/{name}", { params }, watching); // batches come by themselves
  return api.useQuery("get", DROPZONES, { params }, watching).data ?? [];
}

export function FailedFiles({ dataset, zones }: { dataset: Dataset; zones: Schemas["DropzoneState"][] }) {
  const path = { ...useSpace().path, name: dataset.name };
  const rows = zones.flatMap(({ source, failed }) => failed.map((one) => ({ ...one, source })));
  const act = (deed: "retry" | "discard", { source, file }: (typeof rows)[number]) =>
    client
      .POST(`${DROPZONES}/{source}/${deed}`, { params: { path: { ...path, source } }, body: { file } })
      .then(refreshDatasets);
  if (!rows.length) return null;
  return (
    <Section title="Files that could not be loaded" description="They were dropped, and are set aside.">
      <List
        rows={rows.toReversed()}
        name={({ source, file }) => `${file} of ${source}`}
        columns={[
          { title: "File", width: "20%", cell: ({ file }) => <Text fw={500}>{file}</Text> },
          { title: "Source", width: 140, cell: ({ source }) => source },
          { title: "When", width: 140, cell: ({ time }) => <RelativeTime time={time} /> },
          { title: "Why", cell: ({ reason }) => reason },
        ]}
        actions={(row) => [
          {
            label: "Try again",
            onClick: () => act("retry", row).then(() => notify("It is back in the dropzone."), notifyError),
          },
          {
            label: "Delete",
            danger: true,
            onClick: () =>
              confirm({
                title: `Delete ${row.file}?`,
                message: "None of its rows is in the dataset, and it will be deleted for good.",
                action: "Delete file",
                onConfirm: () => act("discard", row),
              }),
          },
        ]}
      />
    </Section>
  );
}
