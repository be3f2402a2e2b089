import { IconRoute } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "workflows", lazy: screen(() => import("./WorkflowsPage"), "WorkflowsPage") }],
  navigation: [{ label: "Workflows", to: "workflows", icon: IconRoute, order: 30 }],
};
