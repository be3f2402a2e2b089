import { ModalsProvider } from "@mantine/modals";
import { createBrowserRouter, Outlet } from "react-router";
import { Loading } from "@/ui";
import { Frame, SpaceStart } from "./Frame";
import { Crashed, NotFound } from "./failures";
import { openRoutes, spaceRoutes } from "./found";

export const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      ...openRoutes,
      { index: true, Component: Frame },
      {
        path: "spaces/:spaceId",
        Component: Frame,
        children: [
          {
            ErrorBoundary: Crashed,
            element: (
              <ModalsProvider>
                <Outlet />
              </ModalsProvider>
            ),
            children: [{ index: true, Component: SpaceStart }, ...spaceRoutes, { path: "*", Component: NotFound }],
          },
        ],
      },
      { path: "*", Component: NotFound },
    ],
  },
]);
