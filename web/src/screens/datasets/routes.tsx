import { IconDatabase, IconEye, IconTags } from "@tabler/icons-react";
import { type Screens, screen } from "@/app/screens";

export const screens: Screens = {
  routes: [
    { path: "datasets", lazy: screen(() => import("./DatasetsPage"), "DatasetsPage") },
    { path: "datasets/:name", lazy: screen(() => import("./DatasetPage"), "DatasetPage") },
    { path: "views", lazy: screen(() => import("./ViewsPage"), "ViewsPage") },
    { path: "tags", lazy: screen(() => import("./TagsPage"), "TagsPage") },
  ],
  navigation: [
    { label: "Datasets", to: "datasets", icon: IconDatabase, order: 10 },
    { label: "Views", to: "views", icon: IconEye, order: 20, role: "consumer" },
    { label: "Tags", to: "tags", icon: IconTags, order: 80 },
  ],
};
