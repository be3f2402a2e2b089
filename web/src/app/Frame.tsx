import { useEffect, useRef } from "react";
import { Navigate, Outlet, useLocation, useParams } from "react-router";
import { api } from "@/api/client";
import { SignInAgain } from "@/screens/auth/SignIn";
import { Loaded, Loading } from "@/ui";
import classes from "./Frame.module.css";
import { NoSpaces, NotFound } from "./failures";
import { Navigation, useEntries } from "./Navigation";
import { SpaceContext, useSession, useSpace } from "./session";

export function Frame() {
  const session = useSession();
  const last = useRef(session.data);
  if (session.data?.user || !last.current?.user) last.current = session.data;
  const { spaceId } = useParams();
  const { pathname, search } = useLocation();
  useEffect(() => {
    if (spaceId) localStorage.setItem("space", spaceId);
  }, [spaceId]);
  return (
    <Loaded query={{ data: last.current, error: session.error }}>
      {({ user, spaces }) => {
        if (!user) return <Navigate to="/sign-in" state={{ from: pathname + search }} replace />;
        if (!spaces.length) return <NoSpaces name={user.name} />;
        const space = spaces.find(({ id }) => String(id) === (spaceId ?? localStorage.getItem("space")));
        if (!spaceId) return <Navigate to={`/spaces/${(space ?? spaces[0])?.id}`} replace />;
        if (!space) return <NotFound />;
        return (
          <SpaceContext value={space}>
            <div className={classes.frame} key={user.name}>
              <Navigation />
              <main className={classes.main} key={space.id}>
                <Outlet />
              </main>
            </div>
            {!session.data?.user && <SignInAgain name={user.name} />}
          </SpaceContext>
        );
      }}
    </Loaded>
  );
}

/** The home page has nothing to tell until something has run. */
export function SpaceStart() {
  const { path, may } = useSpace();
  const params = { path, query: { limit: 1 } };
  const runs = api.useQuery("get", "/api/spaces/{space_id}/runs", { params }, { enabled: may("designer"), gcTime: 0 });
  const first = useEntries().find(({ to }) => to !== "home" || runs.data?.length);
  if (runs.isLoading) return <Loading />;
  return first ? <Navigate to={first.to} replace /> : <NotFound />;
}
