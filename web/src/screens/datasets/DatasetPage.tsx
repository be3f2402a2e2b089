import { Button, Tabs, Text } from "@mantine/core";
import { IconTable } from "@tabler/icons-react";
import { Link, useParams, useSearchParams } from "react-router";
import { api, client } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, Loaded, notify, Page } from "@/ui";
import { Batches } from "./Batches";
import { Columns } from "./Columns";
import { Details } from "./Details";
import { History } from "./History";
import { SchemaChange } from "./SchemaChange";
import { Sources } from "./Sources";
import { refreshDatasets } from "./shared";
import { useFileLoading } from "./upload/useFileLoading";

const TABS = { Columns, Batches, Sources, History, Settings: Details };

export function DatasetPage() {
  const { path, link } = useSpace();
  const name = useParams().name as string;
  const [search, setSearch] = useSearchParams();
  const params = { path: { ...path, name } };
  const query = api.useQuery("get", "/api/spaces/{space_id}/datasets/{name}", { params });
  const loading = useFileLoading(name);
  if (loading.page) return loading.page;

  const { data } = query;
  return (
    <Page
      title={name}
      parents={[{ label: "Datasets", to: link("datasets") }]}
      detail={data && `${counted(data.rows, "row")} in ${counted(data.batch_count, "batch", "batches")}`}
      actions={
        data && (
          <>
            {loading.button(data.details.single_batch ? "Replace rows" : "Add batch", "default")}
            <Button
              component={Link}
              to={link(`explore?dataset=${encodeURIComponent(name)}`)}
              leftSection={<IconTable size={15} />}
            >
              Explore
            </Button>
          </>
        )
      }
    >
      <Loaded query={query}>
        {(dataset) => (
          <>
            {dataset.summary && <Text c="dimmed">{dataset.summary}</Text>}
            {dataset.change && (
              <SchemaChange
                key={JSON.stringify(dataset.change)}
                change={dataset.change}
                action="Save decision"
                onDecide={async (body) => {
                  await client.POST("/api/spaces/{space_id}/datasets/{name}/decision", { params, body });
                  notify("Saved. The batch can now be loaded again.");
                  await refreshDatasets();
                }}
              />
            )}
            <Tabs
              value={search.get("tab") ?? "columns"}
              onChange={(tab) => tab && setSearch({ tab }, { replace: true })}
              keepMounted={false}
              mt={-8}
            >
              <Tabs.List mb="md">
                {Object.keys(TABS).map((title) => (
                  <Tabs.Tab key={title} value={title.toLowerCase()}>
                    {title}
                  </Tabs.Tab>
                ))}
              </Tabs.List>
              {Object.entries(TABS).map(([title, Panel]) => (
                <Tabs.Panel key={title} value={title.toLowerCase()}>
                  <Panel dataset={dataset} />
                </Tabs.Panel>
              ))}
            </Tabs>
          </>
        )}
      </Loaded>
    </Page>
  );
}
