import type { Icon } from "@tabler/icons-react";
import type { ComponentType } from "react";
import type { RouteObject } from "react-router";
import type { Role } from "./session";

export interface NavigationEntry {
  label: string;
  /** Relative to the space. */
  to: string;
  icon: Icon;
  /** Entries from 100 on stand at the foot. */
  order: number;
  /** The least role that sees it: designer, unless another is given. */
  role?: Role;
}

/** What each `screens/NAME/routes.tsx` exports as `screens`. */
export interface Screens {
  /** Under `/spaces/:spaceId`. With `handle: { wide: true }`, the navigation shrinks to its icons. */
  routes?: RouteObject[];
  /** Outside the frame, and open to those who are not signed in. */
  open?: RouteObject[];
  navigation?: NavigationEntry[];
}

/** For a route's `lazy`: a screen's code is fetched when it is first shown. */
export function screen<Name extends string>(load: () => Promise<Record<NoInfer<Name>, ComponentType>>, name: Name) {
  return async () => ({ Component: (await load())[name] as ComponentType });
}
