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
  /** The table has only its first rows so far. */
  counting: boolean;
  /** If it comes from only the first rows of a database's table: how many. */
  firstRowsOnly?: number | null;
}

type Window = Required<Pick<Schemas["PortWindow"], "offset" | "limit" | "pace">>;
type Ask<Request> = (body: Request & Window, signal?: AbortSignal) => Promise<{ data?: unknown }>;

const FAR = 1000; // the server keeps all the rows once a page from here on is asked for
const ONCE = { gcTime: 0, structuralSharing: false, refetchOnWindowFocus: false };

/**
 * The rows that `ask` gives for a request. Until those of a new request are there, the last ones stay.
 * Of a large table the first rows come at once. Then all are counted and checked, and made ready for scrolling.
 */
function usePaged<Request>(place: unknown[], request: Request | null, delay: number, ask: Ask<Request>): Previewed {
  const wanted = JSON.stringify(request);
  const [settled] = useDebouncedValue(wanted, delay);
  const asked = delay ? settled : wanted;

  const from = async (offset: number, pace: Window["pace"], signal?: AbortSignal) =>
    (await ask({ ...JSON.parse(asked), offset, limit: PAGE_ROWS, pace }, signal)).data as Schemas["Preview"];
  async function later(offset: number) {
    const { page, problems } = await from(offset, "usual");
    if (page) return page;
    const reasons = problems.map(({ message, hint }) => ({ message, hint }));
    throw new ApiError(400, reasons);
  }
  async function start(pace: Window["pace"], signal: AbortSignal) {
    const { page, problems } = await from(0, pace, signal);
    const table = page ? pagedTable(page, later) : undefined;
    return { table, problems, complete: page?.complete ?? true, firstRowsOnly: page?.first_rows_only };
  }

  const first = useQuery({
    queryKey: ["post", ...place, asked],
    enabled: asked !== "null",
    queryFn: ({ signal }) => start("hurried", signal),
    placeholderData: keepPreviousData,
    ...ONCE,
  });
  const rest = useQuery({
    queryKey: ["rest", ...place, asked, first.dataUpdatedAt],
    enabled: first.data?.complete === false && !first.isFetching && asked === wanted,
    queryFn: ({ signal }) => start("background", signal),
    ...ONCE,
  });
  useQuery({
    queryKey: ["far", ...place, asked, rest.dataUpdatedAt],
    enabled: (rest.data?.table?.count ?? 0) > FAR && asked === wanted,
    queryFn: ({ signal }) => from(FAR, "background", signal),
    ...ONCE,
  });
  const data = request === null ? undefined : (rest.data ?? first.data);
  const error = first.error ?? rest.error;
  return {
    table: error ? undefined : data?.table,
    problems: data?.problems ?? [],
    error,
    stale: request !== null && (asked !== wanted || first.isFetching),
    counting: data?.complete === false && !error,
    firstRowsOnly: data?.firstRowsOnly,
  };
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
