import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  open: [
    { path: "sign-in", lazy: screen(() => import("./SignIn"), "SignIn") },
    { path: "setup", lazy: screen(() => import("./Setup"), "Setup") },
  ],
};
