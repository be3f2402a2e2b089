import { useEffect } from "react";
import { Navigate, Outlet, useParams } from "react-router";
import { Loaded } from "@/ui";
import classes from "./Frame.module.css";
import { NotFound } from "./failures";
import { Navigation, useEntries } from "./Navigation";
import { SpaceContext, useSession } from "./session";

export function Frame() {
  const session = useSession();
  const { spaceId } = useParams();
  useEffect(() => {
    if (spaceId) localStorage.setItem("space", spaceId);
  }, [spaceId]);
  return (
    <Loaded query={session}>
      {({ spaces }) => {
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
