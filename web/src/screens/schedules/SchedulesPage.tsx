import { useSpace } from "@/app/session";
import { TabbedPage } from "@/ui";
import { Deadlines } from "./Deadlines";
import { Plans } from "./Plans";
import { Queues } from "./Queues";
import { Schedules } from "./Schedules";

const TABS = [
  { value: "all", title: "Schedules", Panel: Schedules },
  { value: "dependencies", title: "Versions and dependencies", Panel: Plans },
  { value: "expected", title: "Expected files", Panel: Deadlines },
  { value: "queues", title: "Queues", Panel: Queues },
];

export function SchedulesPage() {
  return <TabbedPage title="Schedules" base={useSpace().link("schedules")} tabs={TABS} />;
}
