import { Anchor, Button, Group, Select, Text } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { Link, useSearchParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { EmptyState, List, type ListColumn, Loaded, Page, RelativeTime } from "@/ui";
import { CancelButton, isLive, RunProgress, RunStatus, scheduledFor, timeTaken } from "./progress";

const LIMIT = 50;

export function RunsPage() {
  const { path, link } = useSpace();
  const [search, setSearch] = useSearchParams();
  const workflow = search.get("workflow") ?? undefined;
  const before = Number(search.get("before")) || undefined;
  const workflows = api.useQuery("get", "/api/spaces/{space_id}/workflows", { params: { path } });
  const runs = api.useQuery(
    "get",
    "/api/spaces/{space_id}/runs",
    { params: { path, query: { workflow, before, limit: LIMIT } } },
    { refetchInterval: ({ state }) => (state.data?.some(isLive) ? 1000 : 10_000) },
  );
  const from = (id?: number) => setSearch({ ...(workflow && { workflow }), ...(id && { before: String(id) }) });

  const columns: ListColumn<Schemas["RunSummary"]>[] = [
    {
      title: "Run",
      cell: ({ id, workflow, version }) => (
        <Group gap="xs">
          <Anchor component={Link} to={link(`runs/${id}`)} fw={500}>
            {workflow} #{id}
          </Anchor>
          <Text c="dimmed" size="xs">
            version {version}
          </Text>
        </Group>
      ),
    },
    { title: "Status", width: 150, cell: (run) => <RunStatus run={run} /> },
    { title: "", width: 140, cell: (run) => run.status === "running" && <RunProgress run={run} /> },
    { title: "Started", width: 150, cell: (run) => <RelativeTime time={run.started_at ?? run.queued_at} /> },
    { title: "For", width: 180, cell: scheduledFor },
    { title: "By", width: 200, cell: (run) => run.started_by },
    { title: "Time", width: 110, align: "right", cell: timeTaken },
    { title: " ", width: 90, align: "right", cell: (run) => isLive(run) && <CancelButton run={run} compact /> },
  ];
  const empty = (
    <EmptyState
      icon={IconPlayerPlay}
      title={before ? "There are no earlier runs" : "Nothing has run yet"}
      action={
        <Button component={Link} to={link("workflows")}>
          Go to workflows
        </Button>
      }
    >
      Run a workflow, and its progress, figures and files appear here.
    </EmptyState>
  );
  return (
    <Page
      title="Runs"
      actions={
        <Select
          aria-label="Workflow"
          placeholder="All workflows"
          data={workflows.data?.map(({ name }) => name)}
          value={workflow ?? null}
          onChange={(name) => setSearch(name ? { workflow: name } : {})}
          searchable
          clearable
          w={240}
        />
      }
    >
      <Loaded query={runs}>
        {(rows) => (
          <>
            <List rows={rows} name={({ id }) => id} columns={columns} empty={empty} />
            <Group gap="xs" justify="center">
              {before && (
                <Button variant="default" onClick={() => from()}>
                  Latest runs
                </Button>
              )}
              {rows.length === LIMIT && (
                <Button variant="default" onClick={() => from(rows.at(-1)?.id)}>
                  Earlier runs
                </Button>
              )}
            </Group>
          </>
        )}
      </Loaded>
    </Page>
  );
}
