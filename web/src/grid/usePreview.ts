import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { client, type Schemas } from "@/api/client";
import { ApiError } from "@/api/errors";
import { useSpace } from "@/app/session";
import { pagedTable } from "./pages";
import { PAGE_ROWS, type Table } from "./table";

export interface Previewed {
  table: Table | undefined;
  /** Why there is no table: the workflow's problems, or a failed request. */
  problems: Schemas["StepProblem"][];
  error: unknown;
  /** What is shown is from before the last change. */
  stale: boolean;
}

type Window = { offset: number; limit: number };
type Ask<Request> = (body: Request & Window, signal?: AbortSignal) => Promise<{ data?: unknown }>;

/** The rows that `ask` gives for a request. Until those of a new request are there, the last ones stay. */
function usePaged<Request>(place: unknown[], request: Request | null, delay: number, ask: Ask<Request>): Previewed {
  const wanted = JSON.stringify(request);
  const [settled] = useDebouncedValue(wanted, delay);
  const asked = delay ? settled : wanted;
  const query = useQuery({
    queryKey: ["post", ...place, asked],
    enabled: asked !== "null",
    async queryFn({ signal }) {
      const from = async (offset: number, signal?: AbortSignal) =>
        (await ask({ ...JSON.parse(asked), offset, limit: PAGE_ROWS }, signal)).data as Schemas["Preview"];
      const later = async (offset: number) => {
        const { page, problems } = await from(offset);
        if (!page)
          throw new ApiError(
            400,
            problems.map(({ message, hint }) => ({ message, hint })),
          );
        return page;
      };
      const { page, problems } = await from(0, signal);
      return { table: page ? pagedTable(page, later) : undefined, problems };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
    structuralSharing: false,
    refetchOnWindowFocus: false,
  });
  const data = request === null ? undefined : query.data;
  const stale = request !== null && (asked !== wanted || query.isFetching);
  return { table: data?.table, problems: data?.problems ?? [], error: query.error, stale };
}

export type PortRequest = Omit<Schemas["PortWindow"], keyof Window>;

/** The rows at a port of a workflow, saved or not. `delay` is how long edits must pause, in milliseconds. */
export function usePreview(request: PortRequest | null, delay = 0): Previewed {
  const { path } = useSpace();
  const route = "/api/spaces/{space_id}/previews";
  return usePaged([route, path], request, delay, (body, signal) =>
    client.POST(route, { params: { path }, body, signal }),
  );
}

/** The rows of a view, as a consumer may ask for them. */
export function useViewRows(name: string, arrangement: Schemas["Arrangement"]): Previewed {
  const path = { ...useSpace().path, name };
  const route = "/api/spaces/{space_id}/views/{name}/rows";
  return usePaged([route, path], arrangement, 0, (body, signal) =>
    client.POST(route, { params: { path }, body, signal }),
  );
}
