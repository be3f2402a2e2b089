import { IconPlug } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "systems", lazy: screen(() => import("./SystemsPage"), "SystemsPage") },
    { path: "systems/:id", lazy: screen(() => import("./SystemPage"), "SystemPage") },
  ],
  navigation: [{ label: "Systems", to: "systems", icon: IconPlug, order: 140 }],
};
