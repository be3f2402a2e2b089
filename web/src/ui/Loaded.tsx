import { Center, Loader } from "@mantine/core";
import type { ReactNode } from "react";
import { Errors } from "./Errors";

export function Loading() {
  return (
    <Center p="xl">
      <Loader size="sm" role="status" aria-label="Loading" />
    </Center>
  );
}

interface Props<Data> {
  query: { data: Data | undefined; error: unknown };
  children: (data: Data) => ReactNode;
}

/** A query's data once it is there; until then a spinner, or why it failed. */
export function Loaded<Data>({ query, children }: Props<Data>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Errors error={query.error} /> : <Loading />;
}
