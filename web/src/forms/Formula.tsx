import { sql } from "@codemirror/lang-sql";
import { useCallbackRef, useDebouncedValue, useFocusWithin } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { useMemo } from "react";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { CodeEditor } from "./CodeEditor";
import { completion, formulaLanguage } from "./completion";
import { type FieldProps, type Surroundings, useInvalid, useSurroundings } from "./context";
import classes from "./forms.module.css";
import { listOf, mappingOf, type Path, textOf } from "./values";

const SQL = [sql()];
const PLAIN: [] = [];

export function CodeControl({ value, onChange, path, label }: FieldProps) {
  return (
    <CodeEditor
      size="block"
      label={label}
      value={textOf(value)}
      onChange={(text) => onChange(text || undefined)}
      extensions={path.at(-1) === "query" ? SQL : PLAIN}
      invalid={useInvalid(path)}
    />
  );
}

/** What a formula sees besides the input's columns: the keys of a group, and the column behind `value`. */
function scopeOf({ settings, columns }: Surroundings, [setting, index]: Path) {
  const each = setting === "each" ? mappingOf(listOf(settings.get("each"))[Number(index)]) : undefined;
  const column = each && textOf(listOf(each.get("columns"))[0]);
  return {
    by: settings.get("type") === "group" ? listOf(settings.get("by")).map(textOf) : undefined,
    column: column === "*" ? columns[0]?.name : column,
  };
}

export function FormulaControl({ value, onChange, path, label }: Omit<FieldProps, "shape">) {
  const form = useSurroundings();
  const { ref, focused } = useFocusWithin();
  const { data: functions = [] } = api.useQuery("get", "/api/functions", {}, { staleTime: Infinity });
  const scope = scopeOf(form, path);
  const columns = scope.column ? [{ name: "value", type: "each column", tags: [] }, ...form.columns] : form.columns;
  const vocabulary = useCallbackRef(() => ({ columns, parameters: form.parameters, functions }));
  const extensions = useMemo(() => [formulaLanguage, ...completion(vocabulary)], [vocabulary]);
  const text = textOf(value);
  // The result stays once it has been shown, or leaving the field would move what the pointer is about to press.
  const visited = useMemo(() => ({ ever: false }), []);
  visited.ever ||= focused;
  return (
    <div ref={ref}>
      <CodeEditor
        size="line"
        label={label}
        value={text}
        onChange={(next) => onChange(next || undefined)}
        extensions={extensions}
        placeholder={scope.by ? "Such as sum(amount)" : "Ctrl+Space lists the choices"}
        invalid={useInvalid(path)}
      />
      {visited.ever && text.trim() && form.rows && <Result {...form.rows} {...scope} formula={text} live={focused} />}
    </div>
  );
}

type Trial = NonNullable<Surroundings["rows"]> & ReturnType<typeof scopeOf> & { formula: string; live: boolean };

/** The formula on the first rows. Why it fails, the step's own problems say. */
function Result({ live, formula: typed, ...trial }: Trial) {
  const { path } = useSpace();
  const [formula] = useDebouncedValue(typed, 200);
  const { data, isPlaceholderData } = api.useQuery(
    "post",
    "/api/spaces/{space_id}/previews/formula",
    { params: { path }, body: { ...trial, formula, limit: 3 } },
    { placeholderData: keepPreviousData, enabled: live, gcTime: 0 },
  );
  if (!data?.page) return null;
  const shown = (cell: string | null | undefined) => cell ?? "missing";
  return (
    <table className={classes.result} aria-label="Result" aria-busy={formula !== typed || (live && isPlaceholderData)}>
      <tbody>
        {data.page.rows.map((row, index) => (
          <tr key={index}>
            <td>{row.slice(0, -1).map(shown).join(", ")}</td>
            <td>→ {shown(row.at(-1))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
