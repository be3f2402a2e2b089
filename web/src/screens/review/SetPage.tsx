import { Box, Stack, Tabs } from "@mantine/core";
import type { ComponentType } from "react";
import { useParams, useSearchParams } from "react-router";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { capitalised, Errors, Loading, number, Page } from "@/ui";
import { Issues } from "./Issues";
import { Batches, Corrections, Exceptions } from "./lists";
import { Rows } from "./rows/Rows";
import { Settings } from "./settings/Settings";
import { Pill, type ReviewSet, SET, STATUSES, useSetPath } from "./shared";

type Panels = Record<string, ComponentType<{ set: ReviewSet }>>;

function panels({ disabled, batches, role }: ReviewSet): Panels {
  const working = { rows: Rows, issues: Issues, corrections: Corrections, exceptions: Exceptions };
  return {
    ...(batches !== null && { batches: Batches }),
    ...(!disabled && working),
    ...(role === "admin" && { settings: Settings }),
  };
}

export function SetPage() {
  const { link } = useSpace();
  const code = useParams().code as string;
  const [search, setSearch] = useSearchParams();
  const { data: set, error } = api.useQuery("get", SET, { params: { path: useSetPath(code) } });
  const parents = [{ label: "Review", to: link("review") }];
  if (!set) {
    return (
      <Page title={code} parents={parents}>
        {error ? <Errors error={error} /> : <Loading />}
      </Page>
    );
  }

  const offered = panels(set);
  const tabs = Object.keys(offered);
  const tab = tabs.find((name) => name === search.get("tab")) ?? tabs[0] ?? "rows";
  const Panel = offered[tab] ?? Rows;
  const counts = STATUSES.filter((status) => set.counts[status]).map((one) => `${number(set.counts[one])} ${one}`);
  return (
    <Page
      fill
      title={set.name}
      parents={parents}
      detail={set.disabled ? <Pill status="disabled" /> : counts.join(" · ")}
    >
      <Tabs value={tab} onChange={(to) => to && setSearch({ tab: to })}>
        <Tabs.List px="sm">
          {tabs.map((name) => (
            <Tabs.Tab key={name} value={name}>
              {capitalised(name)}
              {name === "issues" && set.open_issues > 0 && ` (${number(set.open_issues)})`}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </Tabs>
      {tab === "rows" ? (
        <Rows key={`${set.code} ${set.revision}`} set={set} />
      ) : (
        <Box p={20} style={{ overflow: "auto" }}>
          <Stack gap="sm">
            <Panel set={set} />
          </Stack>
        </Box>
      )}
    </Page>
  );
}
