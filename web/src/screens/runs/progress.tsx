import { Button, Progress } from "@mantine/core";
import { api, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { duration, notifyError, StatusBadge } from "@/ui";

type Run = Schemas["RunSummary"];

export function isLive({ status }: Run): boolean {
  return status === "queued" || status === "running";
}

export function RunStatus({ run: { status, waiting_for } }: { run: Run }) {
  if (status === "queued" && waiting_for) return <StatusBadge status={status} label={`Waiting for ${waiting_for}`} />;
  return <StatusBadge status={status} label={status === "stopped" ? "Stopped by a gate" : undefined} />;
}

export function timeTaken(run: Run): string {
  if (run.seconds !== null) return duration(run.seconds);
  return isLive(run) && run.started_at ? duration(Math.max(0, Date.now() - Date.parse(run.started_at)) / 1000) : "–";
}

/** It is striped and full while there is no telling how far the run has got. */
export function RunProgress({ run: { progress } }: { run: Run }) {
  const known = !!progress;
  return (
    <Progress
      value={known ? 100 * progress : 100}
      animated={!known}
      opacity={known ? 1 : 0.4}
      size={6}
      aria-label="Progress"
    />
  );
}

export function CancelButton({ run, compact }: { run: Run; compact?: boolean }) {
  const { path } = useSpace();
  const cancel = api.useMutation("post", "/api/spaces/{space_id}/runs/{run_id}/cancel", {
    onSuccess: () => refresh("/api/spaces/{space_id}/runs"),
    onError: notifyError,
  });
  return (
    <Button
      variant="default"
      size={compact ? "compact-xs" : "xs"}
      loading={cancel.isPending}
      onClick={() => cancel.mutate({ params: { path: { ...path, run_id: run.id } } })}
    >
      Cancel
    </Button>
  );
}

/** The time that its dates count from, in its own zone. Nothing for a run that was started by hand. */
export function scheduledFor({ cause, scheduled_for, zone }: Run) {
  if (cause === "user" || cause === "command") return null;
  return new Date(scheduled_for).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short", timeZone: zone });
}
