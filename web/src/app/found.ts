import type { Screens } from "./screens";

const found = Object.values(import.meta.glob<Screens>("../screens/*/routes.tsx", { eager: true, import: "screens" }));

export const spaceRoutes = found.flatMap((screens) => screens.routes ?? []);
export const openRoutes = found.flatMap((screens) => screens.open ?? []);
export const navigation = found.flatMap((screens) => screens.navigation ?? []).sort((a, b) => a.order - b.order);
