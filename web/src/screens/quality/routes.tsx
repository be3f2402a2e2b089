import { IconShieldCheck } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [{ path: "quality", lazy: screen(() => import("./QualityPage"), "QualityPage") }],
  navigation: [{ label: "Quality", to: "quality", icon: IconShieldCheck, order: 50 }],
};
