import { useEffect } from "react";
import { Navigate, Outlet, useLocation, useParams } from "react-router";
import { Loaded } from "@/ui";
import classes from "./Frame.module.css";
import { NoSpaces, NotFound } from "./failures";
import { Navigation, useEntries } from "./Navigation";
import { SpaceContext, useSession } from "./session";

export function Frame() {
  const session = useSession();
  const { spaceId } = useParams();
  const { pathname, search } = useLocation();
  useEffect(() => {
    if (spaceId) localStorage.setItem("space", spaceId);
  }, [spaceId]);
  return (
    <Loaded query={session}>
      {({ user, spaces }) => {
        if (!user) return <Navigate to="/sign-in" state={{ from: pathname + search }} replace />;
        if (!spaces.length) return <NoSpaces name={user.name} />;
        const space = spaces.find(({ id }) => String(id) === (spaceId ?? localStorage.getItem("space")));
        if (!spaceId) return <Navigate to={`/spaces/${(space ?? spaces[0])?.id}`} replace />;
        if (!space) return <NotFound />;
        return (
          <SpaceContext value={space}>
            <div className={classes.frame}>
              <Navigation />
              <main className={classes.main} key={space.id}>
                <Outlet />
              </main>
            </div>
          </SpaceContext>
        );
      }}
    </Loaded>
  );
}

export function SpaceStart() {
  const [first] = useEntries();
  return first ? <Navigate to={first.to} replace /> : <NotFound />;
}
