import { IconPlayerPlay } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "runs", lazy: screen(() => import("./RunsPage"), "RunsPage") },
    { path: "runs/:runId", lazy: screen(() => import("./RunPage"), "RunPage") },
  ],
  navigation: [{ label: "Runs", to: "runs", icon: IconPlayerPlay, order: 40 }],
};
