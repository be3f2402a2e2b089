import { IconKey, IconSettings } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "administration/:tab?", lazy: screen(() => import("./AdministrationPage"), "AdministrationPage") },
    { path: "account", lazy: screen(() => import("./AccountPage"), "AccountPage") },
    { path: "keys", lazy: screen(() => import("./keys/KeysPage"), "KeysPage") },
    { path: "keys/:id", lazy: screen(() => import("./keys/KeyPage"), "KeyPage") },
  ],
  navigation: [
    { label: "Encryption keys", to: "keys", icon: IconKey, order: 150 },
    { label: "Administration", to: "administration", icon: IconSettings, order: 160, role: "administrator" },
  ],
};
