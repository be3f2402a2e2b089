import { QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { ApiError } from "./errors";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export const queryClient = new QueryClient({
  // The server is often on this machine, where it makes no difference whether the browser is online.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

/** For calls outside a hook: `await client.POST(path, {params, body})`. */
export const client = createFetchClient<paths>();

client.use({
  async onResponse({ response, schemaPath }) {
    if (response.ok) return;
    if (response.status === 401 && schemaPath !== "/api/session") void refresh("/api/session");
    throw ApiError.of(response.status, await response.json().catch(() => null));
  },
  onError: ({ error, request }) => (request.signal.aborted ? (error as Error) : ApiError.of(0, null)),
});

/** `api.useQuery("get", path, {params})` and `api.useMutation("post", path)`, typed by the server's OpenAPI. */
export const api = createQueryClient(client);

/** Fetch again what was read from the paths that begin with any of these. */
export function refresh(...prefixes: string[]): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey: [, path] }) => prefixes.some((prefix) => String(path).startsWith(prefix)),
  });
}
