import { Button } from "@mantine/core";
import { IconAlertTriangle, IconLock, IconMapOff } from "@tabler/icons-react";
import { Link, useRouteError } from "react-router";
import { problemsOf } from "@/api/errors";
import { EmptyState, notifyError } from "@/ui";
import { signOut } from "./session";

export function NoSpaces({ name }: { name: string }) {
  const leave = <Button onClick={() => signOut().catch(notifyError)}>Sign out</Button>;
  return (
    <EmptyState icon={IconLock} title="You are in no space yet" action={leave}>
      Ask an administrator to give {name} a role in one.
    </EmptyState>
  );
}

export function NotFound() {
  const home = (
    <Button component={Link} to="/">
      Go to the start
    </Button>
  );
  return (
    <EmptyState icon={IconMapOff} title="There is no such page" action={home}>
      It may have been deleted, or belong to a space in which you have no role.
    </EmptyState>
  );
}

export function Crashed() {
  const [problem] = problemsOf(useRouteError());
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <EmptyState icon={IconAlertTriangle} title="This page could not be shown" action={reload}>
      {problem?.message}
    </EmptyState>
  );
}
