import { Anchor, Stack, Switch } from "@mantine/core";
import { IconChartBar } from "@tabler/icons-react";
import { Link } from "react-router";
import { api, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { EmptyState, Loaded, notifyError, Page, RelativeTime, Section } from "@/ui";
import { Shown } from "./panes";

type Report = Schemas["Report"];

/** All that one workflow shows, which is exposed as a whole. */
function WorkflowReports({ reports }: { reports: Report[] }) {
  const { workflow, run, time, exposed } = reports[0] as Report;
  const { path, link, may } = useSpace();
  const expose = api.useMutation("put", "/api/spaces/{space_id}/exposed", {
    onSuccess: () => refresh("/api/spaces/{space_id}/reports", "/api/spaces/{space_id}/exposed"),
    onError: notifyError,
  });
  const description = (
    <>
      Updated <RelativeTime time={time} />
      {may("designer") && (
        <>
          , by{" "}
          <Anchor component={Link} to={link(`runs/${run}`)}>
            run #{run}
          </Anchor>
        </>
      )}
    </>
  );
  const actions = may("designer") && (
    <Switch
      label="Consumers see these reports"
      labelPosition="left"
      checked={expose.isPending ? expose.variables.body.exposed : exposed}
      onChange={({ target }) =>
        expose.mutate({ params: { path }, body: { kind: "workflow", name: workflow, exposed: target.checked } })
      }
    />
  );
  return (
    <Section title={workflow} description={description} actions={actions}>
      <Stack gap="sm">
        {reports.map(({ step, content }) => (
          <Shown key={step} pane={content} />
        ))}
      </Stack>
    </Section>
  );
}

export function ReportsPage() {
  const { path, may } = useSpace();
  const consumer = !may("designer");
  const reports = api.useQuery("get", "/api/spaces/{space_id}/reports", { params: { path } });
  return (
    <Page title="Reports">
      <Loaded query={reports}>
        {(all) =>
          all.length ? (
            [...new Set(all.map(({ workflow }) => workflow))].map((name) => (
              <WorkflowReports key={name} reports={all.filter(({ workflow }) => workflow === name)} />
            ))
          ) : (
            <EmptyState icon={IconChartBar} title="There are no reports yet">
              {consumer
                ? "The reports that this space's designers expose to you appear here."
                : "Add a chart or report step to a workflow and run it. What it showed in the latest run appears here."}
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}
