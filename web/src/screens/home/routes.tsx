import { IconHome } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "home", lazy: screen(() => import("./HomePage"), "HomePage") }],
  navigation: [{ label: "Home", to: "home", icon: IconHome, order: 0 }],
};
