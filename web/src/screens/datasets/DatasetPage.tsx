import { Button, Text } from "@mantine/core";
import { IconTable } from "@tabler/icons-react";
import { Link, useParams } from "react-router";
import { api, client } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, Loaded, notify, Page, PanelTabs } from "@/ui";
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
            <PanelTabs panels={TABS} first="columns" given={{ dataset }} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
