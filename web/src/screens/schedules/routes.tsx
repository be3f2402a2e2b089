import { IconCalendarTime } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "schedules/:tab?", lazy: screen(() => import("./SchedulesPage"), "SchedulesPage") }],
  navigation: [{ label: "Schedules", to: "schedules", icon: IconCalendarTime, order: 42 }],
};
