import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "explore", handle: { wide: true }, lazy: screen(() => import("./ExplorePage"), "ExplorePage") }],
};
