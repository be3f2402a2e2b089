import { IconChartBar } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "reports", lazy: screen(() => import("./ReportsPage"), "ReportsPage") }],
  navigation: [{ label: "Reports", to: "reports", icon: IconChartBar, order: 60, role: "consumer" }],
};
