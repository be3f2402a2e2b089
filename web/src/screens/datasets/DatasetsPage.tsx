import { Anchor, Button, Group, Text, TextInput } from "@mantine/core";
import { IconDatabaseImport, IconSearch } from "@tabler/icons-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import {
  ActionMenu,
  confirm,
  counted,
  EmptyState,
  List,
  Loaded,
  notifyError,
  number,
  openDialog,
  Page,
  RelativeTime,
  StatusBadge,
  saveFile,
} from "@/ui";
import { CopyDataset, EmptyDataset, ImportDataset } from "./dialogs";
import { datasetPage, refreshDatasets, useDatasets } from "./shared";
import { FromSystemButton } from "./sources/FromSystem";
import { useFileLoading } from "./upload/useFileLoading";

export function DatasetsPage() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const datasets = useDatasets();
  const [search, setSearch] = useState("");
  const loading = useFileLoading();
  if (loading.page) return loading.page;

  const explore = (name: string) => link(`explore?dataset=${encodeURIComponent(name)}`);
  const fits = ({ name, summary, columns }: Schemas["DatasetInBrief"]) =>
    [name, summary, ...columns.flatMap((column) => [column.name, ...column.tags])].some((text) =>
      text.toLowerCase().includes(search.trim().toLowerCase()),
    );
  const remove = ({ name, rows }: Schemas["DatasetInBrief"]) =>
    confirm({
      title: `Delete ${name}?`,
      message: `Its ${counted(rows, "row")} will be deleted for good. Views and workflows that read it will fail.`,
      action: "Delete dataset",
      onConfirm: () =>
        client
          .DELETE("/api/spaces/{space_id}/datasets/{name}", { params: { path: { ...path, name } } })
          .then(refreshDatasets),
    });
  const download = (name: string) =>
    client
      .POST("/api/spaces/{space_id}/datasets/{name}/export", { params: { path: { ...path, name } }, parseAs: "blob" })
      .then(({ data }) => saveFile(data as Blob, `${name}.dataset`), notifyError);
  const empty = datasets.data?.length ? (
    <EmptyState icon={IconSearch} title="Nothing matches">
      The search looks at names, summaries, columns and tags.
    </EmptyState>
  ) : (
    <EmptyState
      icon={IconDatabaseImport}
      title="Drop a file here to begin"
      action={<Button onClick={loading.choose}>Choose files</Button>}
    >
      CSV, Excel, JSON, Parquet, SAS or fixed-width text, also zipped or encrypted. You see what was detected before
      anything is loaded.
    </EmptyState>
  );

  return (
    <Page
      title="Datasets"
      actions={
        <>
          <TextInput
            aria-label="Search datasets"
            placeholder="Search"
            w={220}
            leftSection={<IconSearch size={14} />}
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
          <FromSystemButton />
          {loading.button("Load files")}
          <ActionMenu
            label="Other ways to add a dataset"
            actions={[
              { label: "Create an empty dataset", onClick: () => openDialog("New dataset", <EmptyDataset />) },
              { label: "Load one of the space's files", onClick: () => navigate(link("files")) },
              { label: "Import an exported dataset", onClick: () => openDialog("Import a dataset", <ImportDataset />) },
            ]}
          />
        </>
      }
    >
      <Loaded query={datasets}>
        {(all) => (
          <List
            rows={all.filter(fits)}
            name={(dataset) => dataset.name}
            empty={empty}
            columns={[
              {
                title: "Name",
                cell: ({ name, change }) => (
                  <Group gap="xs">
                    <Anchor component={Link} to={link(datasetPage(name))} fw={500}>
                      {name}
                    </Anchor>
                    {change && <StatusBadge status="warning" label="Schema change" />}
                  </Group>
                ),
              },
              { title: "Summary", cell: ({ summary }) => <Text c="dimmed">{summary}</Text> },
              { title: "Rows", align: "right", width: 110, cell: ({ rows }) => number(rows) },
              { title: "Columns", align: "right", width: 90, cell: ({ columns }) => number(columns.length) },
              { title: "Batches", align: "right", width: 90, cell: ({ batch_count }) => number(batch_count) },
              { title: "Loaded", width: 140, cell: ({ loaded_at }) => loaded_at && <RelativeTime time={loaded_at} /> },
              {
                title: "",
                width: 80,
                cell: ({ name }) => (
                  <Anchor component={Link} to={explore(name)} aria-label={`Explore ${name}`}>
                    Explore
                  </Anchor>
                ),
              },
            ]}
            actions={(dataset) => [
              {
                label: "Query with SQL",
                onClick: () => navigate(link(`sql?dataset=${encodeURIComponent(dataset.name)}`)),
              },
              {
                label: "Copy",
                onClick: () => openDialog(`Copy ${dataset.name}`, <CopyDataset dataset={dataset.name} />),
              },
              {
                label: "Export",
                onClick: () => download(dataset.name),
              },
              { label: "Delete", danger: true, onClick: () => remove(dataset) },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
