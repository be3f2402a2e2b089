import { IconBookmarks } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "labels", lazy: screen(() => import("./LabelsPage"), "LabelsPage") },
    { path: "labels/:name", lazy: screen(() => import("./RulesPage"), "RulesPage") },
  ],
  navigation: [{ label: "Labels", to: "labels", icon: IconBookmarks, order: 78 }],
};
