import { Button, Switch, Text } from "@mantine/core";
import { IconCalendarTime } from "@tabler/icons-react";
import { useEffect } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { api, client } from "@/api/client";
import { useSpace } from "@/app/session";
import { confirm, describe, EmptyState, List, Loaded, notifyError, openDialog, Section } from "@/ui";
import { PublishedVersion } from "./Plans";
import { BackfillForm, SCHEDULE, ScheduleForm, settingsOf } from "./ScheduleForm";
import { refreshSchedules, type Schedule, timeIn, usePlans, useSchedules, WorkflowLink } from "./shared";

const create = (workflow?: string) => openDialog("New schedule", <ScheduleForm workflow={workflow} />, "lg");

function nextRun({ enabled, kind, zone, next_runs: [next] }: Schedule) {
  if (next) return timeIn(zone, next);
  return <Text c="dimmed">{!enabled ? "Paused" : kind === "real time" ? "When a batch arrives" : "None"}</Text>;
}

export function Schedules() {
  const { path, link } = useSpace();
  const navigate = useNavigate();
  const plans = usePlans().data;
  const [search, setSearch] = useSearchParams();
  const asked = search.get("workflow");
  useEffect(() => {
    if (!asked) return;
    create(asked);
    setSearch({}, { replace: true });
  }, [asked, setSearch]);

  const params = ({ id }: Schedule) => ({ path: { ...path, schedule_id: id } });
  const change = api.useMutation("put", SCHEDULE, { onSuccess: refreshSchedules, onError: notifyError });
  const cancel = (schedule: Schedule) =>
    confirm({
      title: "Cancel this schedule's queued runs?",
      message: "Those that have not started are cancelled, also those of a backfill. The schedule itself goes on.",
      action: "Cancel the runs",
      onConfirm: () => client.POST(`${SCHEDULE}/cancel`, { params: params(schedule) }),
    });
  const remove = (schedule: Schedule) =>
    confirm({
      title: `Delete this schedule of ${schedule.workflow}?`,
      message: "Runs that are queued already still run.",
      action: "Delete schedule",
      onConfirm: () => client.DELETE(SCHEDULE, { params: params(schedule) }).then(refreshSchedules),
    });
  return (
    <Section
      description="A schedule runs its workflow's published version, never a draft."
      actions={<Button onClick={() => create()}>New schedule</Button>}
    >
      <Loaded query={useSchedules()}>
        {(schedules) => (
          <List
            rows={schedules}
            name={({ workflow, id }) => `schedule ${id} of ${workflow}`}
            empty={
              <EmptyState icon={IconCalendarTime} title="Nothing is scheduled yet">
                Run a workflow once, periodically, or for each new batch of a dataset.
              </EmptyState>
            }
            columns={[
              { title: "Workflow", cell: ({ workflow }) => <WorkflowLink name={workflow} /> },
              {
                title: "When",
                cell: ({ description, parameters }) => (
                  <>
                    {description}
                    <Text c="dimmed" size="xs">
                      {describe(parameters)}
                    </Text>
                  </>
                ),
              },
              { title: "Next run", cell: nextRun },
              {
                title: "Published",
                cell: (schedule) => (
                  <PublishedVersion plan={plans?.find((one) => one.workflow === schedule.workflow)} />
                ),
              },
              {
                title: "On",
                width: 60,
                cell: (schedule) => (
                  <Switch
                    aria-label={`Run ${schedule.workflow} on this schedule`}
                    checked={schedule.enabled}
                    onChange={({ target }) =>
                      change.mutate({
                        params: params(schedule),
                        body: { ...settingsOf(schedule), enabled: target.checked },
                      })
                    }
                  />
                ),
              },
            ]}
            actions={(schedule) => [
              {
                label: "Edit",
                onClick: () =>
                  openDialog(`Schedule of ${schedule.workflow}`, <ScheduleForm schedule={schedule} />, "lg"),
              },
              schedule.kind === "periodic" && {
                label: "Backfill",
                onClick: () => openDialog(`Backfill ${schedule.workflow}`, <BackfillForm schedule={schedule} />),
              },
              {
                label: "Show the runs",
                onClick: () => navigate(link(`runs?workflow=${encodeURIComponent(schedule.workflow)}`)),
              },
              { label: "Cancel its queued runs", onClick: () => cancel(schedule) },
              { label: "Delete", danger: true, onClick: () => remove(schedule) },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
