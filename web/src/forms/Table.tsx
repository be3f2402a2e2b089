import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { type FieldProps, useSurroundings } from "./context";
import { TextControl } from "./inputs";
import { Problems } from "./Problems";
import { textOf } from "./values";

const SYSTEMS = "/api/spaces/{space_id}/systems";

/** Offers the tables of the step's system: those of a schema once its name and a point are typed. */
export function TableField(props: FieldProps) {
  const { path } = useSpace();
  const named = textOf(useSurroundings().settings.get("system")).toLowerCase();
  const system = api
    .useQuery("get", SYSTEMS, { params: { path } })
    .data?.find(({ name }) => name.toLowerCase() === named);
  const useEntries = (folder: string | undefined) =>
    api.useQuery(
      "get",
      `${SYSTEMS}/{system_id}/entries`,
      { params: { path: { ...path, system_id: system?.id ?? 0 }, query: { path: folder } } },
      { enabled: !!system && folder !== undefined, staleTime: 60_000 },
    ).data?.entries ?? [];
  const top = useEntries("");
  const schema = top.find((entry) => entry.kind === "folder" && textOf(props.value).startsWith(`${entry.path}.`));
  const examples = [...useEntries(schema?.path), ...top].map(({ kind, path }) =>
    kind === "folder" ? `${path}.` : path,
  );
  return (
    <>
      <TextControl {...props} shape={{ kind: "text", examples }} />
      <Problems path={props.path} />
    </>
  );
}
