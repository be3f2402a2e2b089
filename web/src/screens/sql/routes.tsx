import { IconTerminal2 } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "sql", lazy: screen(() => import("./SqlPage"), "SqlPage") }],
  navigation: [{ label: "SQL", to: "sql", icon: IconTerminal2, order: 70 }],
};
