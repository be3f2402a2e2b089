import { autocompletion, type Completion, type CompletionContext, snippetCompletion } from "@codemirror/autocomplete";
import { SQLDialect } from "@codemirror/lang-sql";
import { EditorView, tooltips } from "@codemirror/view";
import type { Schemas } from "@/api/client";
import type { Heading } from "./context";
import { asParameter } from "./inputs";

const WORDS = "and or not is null true false in between like ilike case when then else end cast as over partition by";
const RESERVED = new Set(
  `${WORDS} all any array asc collate cross current_date current_time current_timestamp date default desc distinct
  except exists for from full group having if inner interval into join left limit offset on order outer right rows
  select set table time to union using values where window with`.split(/\s+/),
);

export const formulaLanguage = SQLDialect.define({ keywords: `${WORDS} order distinct interval date` }).language;

export interface Vocabulary {
  columns: Heading[];
  parameters: string[];
  functions: Schemas["FunctionKind"][];
}

export function quotedColumn(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

function spelled(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && !RESERVED.has(name.toLowerCase()) ? name : quotedColumn(name);
}

/** It takes the place of the quotes or braces that were typed, and of those that were closed for them. */
function replacing(text: string, opening: RegExp) {
  return (view: EditorView, _: Completion, from: number, to: number) => {
    const opened = opening.exec(view.state.sliceDoc(Math.max(0, from - 2), from))?.[0].length ?? 0;
    const closed = opened && /["}]/.test(view.state.sliceDoc(to, to + 1)) ? 1 : 0;
    const changes = { from: from - opened, to: to + closed, insert: text };
    view.dispatch({ changes, selection: { anchor: changes.from + text.length } });
  };
}

function complete(context: CompletionContext, { columns, parameters, functions }: Vocabulary) {
  const before = context.state.sliceDoc(0, context.pos).replace(/'[^']*'|"[^"]*"/g, " ");
  const quoted = /"([^"]*)$/.exec(before)?.[1];
  const word = quoted ?? /[\p{L}\p{N}_]*$/u.exec(before)?.[0] ?? "";
  const isParameter = before.endsWith(`\${${word}`);
  const inText = quoted === undefined && before.includes("'");
  const wanted = context.explicit || isParameter || quoted !== undefined || /^\D/.test(word);
  if (inText || !wanted) return null;
  const named = columns.map(({ name, type }) => ({
    label: name,
    detail: type,
    boost: 2,
    apply: replacing(spelled(name), /"$/),
  }));
  const given = parameters.map((name) => ({
    label: name,
    detail: "parameter",
    apply: replacing(asParameter(name), /\$\{$/),
  }));
  const called = functions.map(({ name, signature, description }) =>
    snippetCompletion(`${name}(#{})`, {
      label: name,
      detail: signature.slice(name.length),
      info: description.replaceAll("`", ""),
    }),
  );
  const words = WORDS.split(" ").map((label) => ({ label, boost: -1 }));
  const options = isParameter ? given : quoted === undefined ? [...named, ...given, ...called, ...words] : named;
  return { from: context.pos - word.length, options };
}

const LIST = EditorView.theme({
  ".cm-tooltip": {
    border: "1px solid var(--mantine-color-default-border)",
    borderRadius: "var(--mantine-radius-default)",
    background: "var(--mantine-color-default)",
    boxShadow: "var(--mantine-shadow-md)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxHeight: "200px", padding: "4px", fontFamily: "inherit" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 8px", borderRadius: "4px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--mantine-primary-color-filled)",
    color: "white",
  },
  ".cm-completionDetail": { fontStyle: "normal", opacity: 0.65 },
});

export function completion(vocabulary: () => Vocabulary) {
  return [
    autocompletion({ override: [(context) => complete(context, vocabulary())], icons: false, aboveCursor: true }),
    tooltips({ parent: document.body }),
    LIST,
  ];
}
