import type { Schemas } from "@/api/client";

export type Automation = Schemas["AutomationInfo"];

export const EVENTS: Record<Automation["events"][number], string> = {
  "run.failed": "Run failed",
  "run.stopped": "Run stopped by a gate",
  "run.succeeded": "Run succeeded",
  "run.started": "Run started",
  "run.cancelled": "Run cancelled",
  "rules.red": "Rule group red",
  "dataset.loaded": "Dataset loaded",
  "dataset.load_failed": "Load failed",
  "dataset.refresh_failed": "Refresh failed",
  "dataset.late": "Expected file late",
  "dataset.schema_changed": "Columns changed",
  "dataset.schema_change_waiting": "Column change awaits a decision",
  "review.loaded": "Rows await review",
  "review.approved": "Reviewed rows approved",
  "review.committed": "Reviewed rows committed",
  "schedule.missed": "Scheduled runs missed",
  "schedule.skipped": "Scheduled run skipped",
  custom: "Event of your own",
};
