import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";

export type Role = "consumer" | "designer" | "administrator";
export interface Space {
  id: number;
  name: string;
  environment: string;
  role: Role;
}
export interface Session {
  user: { name: string; is_administrator: boolean };
  spaces: Space[];
}

export function useSession() {
  return useQuery<Session>({
    queryKey: ["get", "/api/session"],
    queryFn: async () => (await fetch("/api/session")).json(),
  });
}

export const SpaceContext = createContext<Space | null>(null);

const ROLES: Role[] = ["consumer", "designer", "administrator"];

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
