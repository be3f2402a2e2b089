import { IconUsersGroup } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "duplicates", lazy: screen(() => import("./StoresPage"), "StoresPage") },
    { path: "duplicates/:name", lazy: screen(() => import("./StorePage"), "StorePage") },
  ],
  navigation: [{ label: "Duplicates", to: "duplicates", icon: IconUsersGroup, order: 56 }],
};
