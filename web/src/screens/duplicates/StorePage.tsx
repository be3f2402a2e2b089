import { Button, Tabs } from "@mantine/core";
import { useState } from "react";
import { useParams, useSearchParams } from "react-router";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, Loaded, openDialog, Page } from "@/ui";
import { StoreChoices } from "./Choices";
import { LoadForm } from "./LoadForm";
import { Changes, Decisions } from "./logs";
import { Review } from "./Review";
import { Search } from "./Search";
import { STORES, useStoreParams } from "./shared";

const TABS = { Review, Search, Decisions, Changes, Choices: StoreChoices };

export function StorePage() {
  const { link } = useSpace();
  const name = useParams().name as string;
  const [search, setSearch] = useSearchParams();
  const [loads, setLoads] = useState(0);
  const query = api.useQuery("get", `${STORES}/{name}`, { params: useStoreParams({ name }) });
  const { data } = query;
  const load = () => openDialog(`Load into ${name}`, <LoadForm store={data} onLoaded={() => setLoads(loads + 1)} />);
  return (
    <Page
      title={name}
      parents={[{ label: "Duplicates", to: link("duplicates") }]}
      detail={
        data &&
        `${counted(data.records, "record")} in ${counted(data.clusters, "cluster")} · ${counted(data.decisions, "decision")}`
      }
      actions={
        data && (
          <Button variant="default" onClick={load}>
            Load a dataset
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {(store) => (
          <Tabs
            key={`${name} ${loads}`}
            value={search.get("tab") ?? "review"}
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
                <Panel store={store} />
              </Tabs.Panel>
            ))}
          </Tabs>
        )}
      </Loaded>
    </Page>
  );
}
