import { createContext, use } from "react";
import { api, client, queryClient, type Schemas } from "@/api/client";

export type Space = Schemas["MySpace"];
export type Role = Space["role"];

const session = api.queryOptions("get", "/api/session");

export function useSession() {
  return api.useQuery("get", "/api/session", undefined, { staleTime: 10_000 });
}

/** Nothing that was fetched for an earlier user stays. */
export function beginSession(begun: Schemas["Session"]): void {
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] !== "/api/session" });
  queryClient.setQueryData(session.queryKey, begun);
}

/** The same user is back, and the page is as they left it. Only what failed meanwhile is fetched again. */
export function resumeSession(begun: Schemas["Session"]): void {
  queryClient.setQueryData(session.queryKey, begun);
  void queryClient.invalidateQueries({ predicate: ({ state }) => state.error !== null });
}

export async function signOut(): Promise<void> {
  await client.DELETE("/api/session");
  location.assign("/sign-in");
}

export const SpaceContext = createContext<Space | null>(null);

export const ROLES: Role[] = ["consumer", "designer", "administrator"];

/** The space in the address. `path` is for requests (`params: {path}`), and `link` for the studio's own pages. */
export function useSpace() {
  const space = use(SpaceContext) as Space;
  return {
    space,
    path: { space_id: space.id },
    link: (to: string) => `/spaces/${space.id}/${to}`,
    may: (role: Role) => ROLES.indexOf(space.role) >= ROLES.indexOf(role),
  };
}
