import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "workflows/:name", lazy: screen(() => import("./EditorPage"), "EditorPage"), handle: { wide: true } },
  ],
};
