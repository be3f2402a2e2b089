import { yaml } from "@codemirror/lang-yaml";
import { type Diagnostic, linter, lintGutter } from "@codemirror/lint";
import type { Text as Lines } from "@codemirror/state";
import { useCallbackRef, useDebouncedCallback } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { problemsOf } from "@/api/errors";
import { useSpace } from "@/app/session";
import { CodeEditor } from "@/forms/CodeEditor";
import { Errors, Loaded } from "@/ui";
import { editOf, snapshotOf } from "./useDraft";
import { useEditor } from "./useEditor";

export const YAML = [yaml()];
const ROUTE = "/api/spaces/{space_id}/workflow-text";

interface Props {
  /** Tells whether there is text that the workflow does not have yet. */
  onPending: (pending: boolean) => void;
}

export function YamlView({ onPending }: Props) {
  const { draft } = useEditor();
  const { path } = useSpace();
  const [body] = useState(() => editOf(draft));
  const written = api.useQuery("post", ROUTE, { params: { path }, body }, { gcTime: 0, staleTime: Infinity });
  return <Loaded query={written}>{({ document }) => <Text first={document} onPending={onPending} />}</Loaded>;
}

/** The workflow's problems, each on its line. */
async function marks(text: Lines, ask: (document: string) => Promise<{ data?: Schemas["Overview"] }>) {
  const { data } = await ask(text.toString());
  return (data?.problems ?? []).map(({ line, message, hint }): Diagnostic => {
    const { from, to, text: written } = text.line(Math.min(line ?? 1, text.lines));
    return {
      from: Math.max(from, to - written.trimStart().length),
      to,
      severity: "error",
      message: `${message} ${hint ?? ""}`,
    };
  });
}

function Text({ first, onPending }: Props & { first: string }) {
  const { draft, asked } = useEditor();
  const { path } = useSpace();
  const [text, setText] = useState(first);
  const ask = useCallbackRef((document: string) =>
    client.POST("/api/spaces/{space_id}/previews/steps", { params: { path }, body: { ...asked, document } }),
  );
  const extensions = useMemo(() => [...YAML, lintGutter(), linter((view) => marks(view.state.doc, ask))], [ask]);
  const read = useMutation({
    mutationFn: async (document: string) =>
      (await client.POST(ROUTE, { params: { path }, body: { document } })).data as Schemas["WorkflowText"],
  });
  const take = useDebouncedCallback((document: string) => {
    read.mutate(document, {
      onSuccess(result) {
        draft.replace(snapshotOf(result));
        onPending(take.isPending());
      },
    });
  }, 300);

  function change(next: string) {
    setText(next);
    onPending(true);
    take(next);
  }

  const problems = problemsOf(read.error).map(({ message, hint, workflow }) => ({
    message: workflow?.line ? `Line ${workflow.line}: ${message}` : message,
    hint: `${hint ?? ""} Until then, this text is not saved.`,
  }));
  return (
    <>
      <CodeEditor size="page" label="The workflow as YAML" value={text} onChange={change} extensions={extensions} />
      <Errors error={problems} radius={0} flex="none" />
    </>
  );
}
