import { IconChecklist } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "review", lazy: screen(() => import("./SetsPage"), "SetsPage") },
    { path: "review/new-set", lazy: screen(() => import("./settings/Wizard"), "Wizard") },
    { path: "review/:code", lazy: screen(() => import("./SetPage"), "SetPage"), handle: { wide: true } },
  ],
  navigation: [{ label: "Review", to: "review", icon: IconChecklist, order: 54, role: "consumer" }],
};
