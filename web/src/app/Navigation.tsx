import { Tooltip } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { NavLink, useMatches } from "react-router";
import classes from "./Frame.module.css";
import { navigation } from "./found";
import { SpaceMenu, UserMenu } from "./menus";
import type { NavigationEntry } from "./screens";
import { useSpace } from "./session";

const FOOT = 100;

export function useEntries(): NavigationEntry[] {
  const { may } = useSpace();
  return navigation.filter((entry) => may(entry.role ?? "designer"));
}

export function Navigation() {
  const { link } = useSpace();
  const entries = useEntries();
  const smallWindow = useMediaQuery("(max-width: 900px)");
  const narrow = useMatches().some(({ handle }) => (handle as { wide?: boolean } | undefined)?.wide) || smallWindow;
  const show = ({ label, to, icon: Picture }: NavigationEntry) => (
    <Tooltip key={to} label={label} position="right" disabled={!narrow}>
      <NavLink to={link(to)} className={classes.entry} aria-label={label}>
        <Picture size={18} />
        <span className={classes.label}>{label}</span>
      </NavLink>
    </Tooltip>
  );
  return (
    <nav className={classes.navigation} data-narrow={narrow || undefined} aria-label="Main">
      <SpaceMenu />
      {entries.filter(({ order }) => order < FOOT).map(show)}
      <div style={{ flex: 1 }} />
      {entries.filter(({ order }) => order >= FOOT).map(show)}
      <UserMenu />
    </nav>
  );
}
