import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { CodeEditor } from "@/forms/CodeEditor";
import classes from "./Sql.module.css";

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
    ];
  }, [tables, named]);
  return (
    <div className={classes.editor}>
      <CodeEditor
        label="Query"
        size="page"
        value={text}
        onChange={onChange}
        extensions={extensions}
        placeholder="select …"
        autoFocus
      />
    </div>
  );
}
