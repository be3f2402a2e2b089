import { IconFiles } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "files", lazy: screen(() => import("./FilesPage"), "FilesPage") }],
  navigation: [{ label: "Files", to: "files", icon: IconFiles, order: 25 }],
};
