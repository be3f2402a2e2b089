import { Alert, Anchor, Group, Paper, SimpleGrid, Text, ThemeIcon } from "@mantine/core";
import { type Icon, IconAlertTriangle, IconCheck, IconChecklist, IconShieldX } from "@tabler/icons-react";
import type { Key, ReactNode } from "react";
import { Link } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { counted, List, type ListColumn, Loaded, number, Page, RelativeTime, Section } from "@/ui";
import { percentText } from "../quality/scores";
import { RunStatus } from "../runs/progress";
import { timeIn, useSchedules } from "../schedules/shared";

const LIVE = { refetchInterval: 10_000 };
const TROUBLES = {
  late: { text: "The expected file is late.", tab: "batches" },
  load_failed: { text: "A dropped file could not be loaded:", tab: "sources" },
  refresh_failed: { text: "It could not be refreshed.", tab: "sources" },
  schema_change: { text: "A change to its columns awaits a decision.", tab: "columns" },
};

function To({ page, children }: { page: string; children: ReactNode }) {
  return (
    <Anchor component={Link} to={useSpace().link(page)} fw={500}>
      {children}
    </Anchor>
  );
}

function Tally({ count, text, icon, color }: { count: number; text: string; icon: Icon; color: string }) {
  const Picture = count ? icon : IconCheck;
  return (
    <Paper bd="1px solid var(--sw-line)" p="md">
      <Group wrap="nowrap">
        <ThemeIcon variant="light" size={38} radius="xl" color={count ? color : "green"}>
          <Picture size={20} />
        </ThemeIcon>
        <div>
          <Text fz={22} fw={600} lh={1.2}>
            {number(count)}
          </Text>
          <Text c="dimmed">{text}</Text>
        </div>
      </Group>
    </Paper>
  );
}

interface PartProps<Row> {
  title: string;
  rows: Row[];
  name: (row: Row) => Key;
  columns: ListColumn<Row>[];
}

function Part<Row>({ title, ...list }: PartProps<Row>) {
  if (!list.rows.length) return null;
  return (
    <Section title={title}>
      <List {...list} />
    </Section>
  );
}

export function HomePage() {
  const { space, path } = useSpace();
  const attention = api.useQuery("get", "/api/spaces/{space_id}/attention", { params: { path } }, LIVE);
  const sets = api.useQuery("get", "/api/spaces/{space_id}/review-sets", { params: { path } }, LIVE);
  return (
    <Page title="Home" detail={space.name}>
      <Loaded query={attention}>
        {(found) => <Loaded query={sets}>{(every) => <Overview {...found} sets={every} />}</Loaded>}
      </Loaded>
    </Page>
  );
}

type Props = Schemas["Attention"] & { sets: Schemas["ReviewSummary"][] };

function Overview({ failed, red, datasets, failed_deliveries, has_worker, sets }: Props) {
  const waiting = sets
    .filter(({ disabled }) => !disabled)
    .map(({ code, name, counts }) => ({ code, name, rows: counts.new + counts.edited }))
    .filter(({ rows }) => rows);
  const next = (useSchedules().data ?? [])
    .flatMap(({ next_runs: [time], ...schedule }) => (time ? [{ ...schedule, time }] : []))
    .toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time))
    .slice(0, 5);
  const failures = failed.length + datasets.length + failed_deliveries;
  const rows = waiting.reduce((sum, set) => sum + set.rows, 0);
  return (
    <>
      {!has_worker && <Alert color="red">No worker is on, so nothing runs. The server's log says why.</Alert>}
      <SimpleGrid cols={3}>
        <Tally count={failures} text="Failed or late" icon={IconAlertTriangle} color="red" />
        <Tally count={red.length} text="Red rule groups" icon={IconShieldX} color="red" />
        <Tally count={rows} text="Rows awaiting review" icon={IconChecklist} color="orange" />
      </SimpleGrid>
      {failed_deliveries > 0 && (
        <Alert color="red" p="sm">
          {counted(failed_deliveries, "delivery", "deliveries")} of automations failed.{" "}
          <To page="automations/deliveries">Show the deliveries</To>
        </Alert>
      )}
      <Part
        title="Runs that failed"
        rows={failed}
        name={({ id }) => id}
        columns={[
          {
            title: "Run",
            width: "26%",
            cell: ({ id, workflow }) => <To page={`runs/${id}`}>{`${workflow} #${id}`}</To>,
          },
          { title: "Status", width: 150, cell: (run) => <RunStatus run={run} /> },
          { title: "Why", cell: ({ problem }) => problem },
          { title: "When", width: 140, cell: (run) => <RelativeTime time={run.started_at ?? run.queued_at} /> },
        ]}
      />
      <Part
        title="Datasets that need attention"
        rows={datasets}
        name={({ dataset, kind, file }) => `${dataset} ${kind} ${file}`}
        columns={[
          {
            title: "Dataset",
            width: "26%",
            cell: ({ dataset, kind }) => (
              <To page={`datasets/${encodeURIComponent(dataset)}?tab=${TROUBLES[kind].tab}`}>{dataset}</To>
            ),
          },
          { title: "What", cell: ({ kind, file }) => `${TROUBLES[kind].text} ${file ?? ""}` },
          { title: "When", width: 140, cell: ({ time }) => time && <RelativeTime time={time} /> },
        ]}
      />
      <Part
        title="Red rule groups"
        rows={red}
        name={({ run, score }) => `${run} ${score.step} ${score.group}`}
        columns={[
          { title: "Workflow", width: "26%", cell: ({ run, workflow }) => <To page={`runs/${run}`}>{workflow}</To> },
          { title: "Score", width: 150, cell: ({ score }) => percentText(score) },
          { title: "Group", cell: ({ score }) => `${score.group}: ${counted(score.failed, "row")} failed` },
          { title: "When", width: 140, cell: ({ time }) => <RelativeTime time={time} /> },
        ]}
      />
      <Part
        title="Awaiting review"
        rows={waiting}
        name={({ code }) => code}
        columns={[
          { title: "Review set", width: "26%", cell: ({ code, name }) => <To page={`review/${code}`}>{name}</To> },
          { title: "New and edited rows", cell: (set) => number(set.rows) },
        ]}
      />
      <Part
        title="Coming up"
        rows={next}
        name={({ id }) => id}
        columns={[
          { title: "Workflow", width: "26%", cell: ({ workflow }) => <To page="schedules">{workflow}</To> },
          { title: "Next run", width: 150, cell: ({ zone, time }) => timeIn(zone, time) },
          { title: "Schedule", cell: ({ description }) => description },
        ]}
      />
    </>
  );
}
