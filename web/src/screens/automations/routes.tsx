import { IconBolt } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "automations/:tab?", lazy: screen(() => import("./AutomationsPage"), "AutomationsPage") }],
  navigation: [{ label: "Automations", to: "automations", icon: IconBolt, order: 44 }],
};
