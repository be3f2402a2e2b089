import { useLocation, useNavigate } from "react-router";
import type { Column } from "@/grid";
import { type Action, followedBy, sortOf } from "./actions";

export type Tab = "rows" | "profile" | "rules";

interface Place {
  actions: Action[];
  tab: Tab;
  /** The one whose profile is open. */
  column?: string;
}

/** Where the user has got to. It lies in the browser's history, so Back undoes and a reload loses nothing. */
export function usePlace() {
  const { state, search } = useLocation();
  const navigate = useNavigate();
  const place: Place = state ?? { actions: [], tab: "rows" };
  const { actions } = place;
  const go = (to: Partial<Place>, replace = false) =>
    void navigate({ search }, { state: { ...place, ...to }, replace });
  const act = (action: Action) => go({ actions: followedBy(actions, action), tab: "rows" });
  const sort = sortOf(actions);

  /** Ascending, then descending, then as before. */
  function onSort({ name }: Column) {
    const same = sort?.column === name;
    if (same && sort.descending && sort === actions.at(-1)) go({ actions: actions.slice(0, -1) });
    else act({ kind: "sort", column: name, descending: same && !sort.descending });
  }

  return { ...place, go, act, sorting: { sort, onSort } };
}
