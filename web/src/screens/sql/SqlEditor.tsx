import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useComputedColorScheme } from "@mantine/core";
import CodeMirror from "@uiw/react-codemirror";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import classes from "./Sql.module.css";

const SETUP = { foldGutter: false, highlightActiveLine: false, highlightActiveLineGutter: false };

function completion(name: string, type: string, detail: string) {
  const apply = /^[a-z_]\w*$/i.test(name) ? undefined : `"${name.replaceAll('"', '""')}"`;
  return { label: name, apply, type, detail, boost: 1 };
}

interface Props {
  text: string;
  tables: Schemas["QueryTable"][];
  onChange: (text: string) => void;
}

export function SqlEditor({ text, tables, onChange }: Props) {
  const scheme = useComputedColorScheme();
  // The columns of the tables that the query names are offered without a prefix, too.
  const named = JSON.stringify(
    tables.filter(({ name }) => text.toLowerCase().includes(name.toLowerCase())).map(({ name }) => name),
  );
  const extensions = useMemo(() => {
    const columns = (table: Schemas["QueryTable"]) =>
      table.columns.map(({ name, type }) => completion(name, "property", type));
    const schema = Object.fromEntries(
      tables.map((table) => [
        table.name.replaceAll(".", "\\."),
        { self: completion(table.name, "type", table.kind), children: columns(table) },
      ]),
    );
    const bare = tables.filter(({ name }) => JSON.parse(named).includes(name)).flatMap(columns);
    return [
      autocompletion({ icons: false }),
      sql({ dialect: PostgreSQL, schema, tables: bare }),
      // The page runs the query on Mod-Enter, which must not also add a line.
      Prec.highest(
        keymap.of([
          { key: "Mod-Enter", run: () => true },
          { key: "Tab", run: acceptCompletion },
        ]),
      ),
      EditorView.contentAttributes.of({ "aria-label": "Query" }),
      EditorView.lineWrapping,
    ];
  }, [tables, named]);
  return (
    <CodeMirror
      className={classes.editor}
      value={text}
      onChange={onChange}
      extensions={extensions}
      basicSetup={SETUP}
      indentWithTab={false}
      theme={scheme}
      height="100%"
      placeholder="select …"
      autoFocus
    />
  );
}
