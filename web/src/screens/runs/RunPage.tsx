import { Alert, Anchor, Button, Group, Menu, Text } from "@mantine/core";
import { IconChevronDown } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { placed } from "@/grid";
import { Value } from "@/grid/Value";
import { Errors, Loaded, notifyError, Page, RelativeTime } from "@/ui";
import { Panes } from "../reports/panes";
import { CancelButton, isLive, RunProgress, RunStatus, scheduledFor, timeTaken } from "./progress";
import { Log, Outputs, Rules, Steps } from "./sections";

type Run = Schemas["Run"];

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {name}
      </Text>
      <Text fw={500}>{children}</Text>
    </div>
  );
}

function Facts({ run }: { run: Run }) {
  const { link } = useSpace();
  return (
    <Group gap="8px 40px" align="start">
      <Fact name="Workflow">
        <Anchor component={Link} to={link(`workflows/${encodeURIComponent(run.workflow)}`)} inherit>
          {run.workflow}
        </Anchor>
        , version {run.version}
      </Fact>
      <Fact name={run.started_at ? "Started" : "Queued"}>
        <RelativeTime time={run.started_at ?? run.queued_at} />
      </Fact>
      <Fact name="By">{run.started_by}</Fact>
      {scheduledFor(run) && (
        <Fact name="For">
          {scheduledFor(run)}, {run.zone}
        </Fact>
      )}
      {run.attempt > 1 && <Fact name="Attempt">{run.attempt}</Fact>}
      <Fact name="Time">{timeTaken(run)}</Fact>
      {Object.entries(run.used_parameters).map(([name, value]) => (
        <Fact key={name} name={`Parameter ${name}`}>
          <Value value={value} />
        </Fact>
      ))}
    </Group>
  );
}

function Actions({ run }: { run: Run }) {
  const { space, path, link } = useSpace();
  const navigate = useNavigate();
  const repeat = api.useMutation("post", "/api/spaces/{space_id}/runs/{run_id}/repeat", {
    onSuccess: ({ id }) => navigate(link(`runs/${id}`)),
    onError: notifyError,
  });
  const again = api.useMutation("post", "/api/spaces/{space_id}/runs", {
    onSuccess: ({ id }) => navigate(link(`runs/${id}`)),
    onError: notifyError,
  });
  if (isLive(run)) return <CancelButton run={run} />;
  const { workflow, parameters } = run;
  const repeated = (published: boolean) => () =>
    repeat.mutate({ params: { path: { ...path, run_id: run.id }, query: { published } } });
  return (
    <>
      {run.has_report && (
        <Button variant="default" component="a" href={`/api/spaces/${space.id}/runs/${run.id}/report`} target="_blank">
          Open the report
        </Button>
      )}
      <Menu position="bottom-end">
        <Menu.Target>
          <Button
            variant="default"
            loading={again.isPending || repeat.isPending}
            rightSection={<IconChevronDown size={14} />}
          >
            Run again
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => again.mutate({ params: { path }, body: { workflow, parameters } })}>
            The latest version, as of now
          </Menu.Item>
          <Menu.Label>With this run's dates and batches</Menu.Label>
          <Menu.Item onClick={repeated(false)}>The same version</Menu.Item>
          <Menu.Item onClick={repeated(true)}>The published version</Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  );
}

export function RunPage() {
  const { path, link } = useSpace();
  const id = Number(useParams().runId);
  const query = api.useQuery(
    "get",
    "/api/spaces/{space_id}/runs/{run_id}",
    { params: { path: { ...path, run_id: id } } },
    // Subscribed to every fetch, so that the time goes on while nothing else changes.
    { refetchInterval: ({ state }) => !!state.data && isLive(state.data) && 500, notifyOnChangeProps: "all" },
  );
  return (
    <Page
      title={query.data ? `${query.data.workflow} #${id}` : `Run #${id}`}
      parents={[{ label: "Runs", to: link("runs") }]}
      detail={query.data && <RunStatus run={query.data} />}
      actions={query.data && <Actions run={query.data} />}
    >
      <Loaded query={query}>
        {(run) => (
          <>
            <Errors error={query.error} />
            <Facts run={run} />
            {isLive(run) && <RunProgress run={run} />}
            {run.status === "stopped" ? (
              <Alert color="orange" title="A quality gate stopped the run">
                A group of rules is red, so the outputs behind the gate were not published.
              </Alert>
            ) : (
              <Errors error={run.problems?.map(placed)} />
            )}
            <Outputs run={run} />
            <Panes charts={run.charts ?? []} reports={run.reports ?? []} />
            <Rules run={run} />
            <Steps run={run} />
            <Log run={run} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
