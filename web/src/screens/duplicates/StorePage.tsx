import { Button } from "@mantine/core";
import { useState } from "react";
import { useParams } from "react-router";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, Loaded, openDialog, Page, PanelTabs } from "@/ui";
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
        {(store) => <PanelTabs key={`${name} ${loads}`} panels={TABS} first="review" given={{ store }} />}
      </Loaded>
    </Page>
  );
}
