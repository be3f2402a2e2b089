import { useCallbackRef } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";
import { client, refresh, type Schemas } from "@/api/client";
import { ApiError } from "@/api/errors";
import { useSpace } from "@/app/session";
import { fromTree, type Mapping, mappingOf, toJson } from "@/forms/values";

const PAUSE_BEFORE_SAVING = 1000;
const PAUSE_BETWEEN_UNDOS = 1000;
const MOST_UNDOS = 200;

/** `document` is the YAML that `flow` came from. A save brings the changes into it, so that its comments stay. */
export interface Snapshot {
  flow: Mapping;
  document: string;
}

export function snapshotOf({ tree, document }: Schemas["WorkflowText"]): Snapshot {
  return { flow: mappingOf(fromTree(tree)), document };
}

export function editOf({ flow, document }: Snapshot) {
  return { document, content: toJson(flow) };
}

function useHistory(first: () => Snapshot) {
  const [history, setHistory] = useState(() => ({ past: [] as Snapshot[], now: first(), future: [] as Snapshot[] }));
  const typing = useRef<{ field: Element | null; time: number }>({ field: null, time: 0 });

  /** What is typed into one field without a pause is undone together. */
  function push(next: (now: Snapshot) => Snapshot) {
    const field = document.activeElement?.closest("input:not([readonly], [type]), [contenteditable]") ?? null;
    const goesOn = field && field === typing.current.field && Date.now() - typing.current.time < PAUSE_BETWEEN_UNDOS;
    typing.current = { field, time: Date.now() };
    setHistory((was) => {
      const now = next(was.now);
      if (now.document === was.now.document && toJson(now.flow) === toJson(was.now.flow)) return was;
      return { past: goesOn ? was.past : [...was.past.slice(-MOST_UNDOS), was.now], now, future: [] };
    });
  }

  function travel(steps: number) {
    typing.current.field = null;
    setHistory((was) => {
      const all = [...was.past, was.now, ...was.future];
      const index = was.past.length + steps;
      const now = all[index];
      return now ? { past: all.slice(0, index), now, future: all.slice(index + 1) } : was;
    });
  }

  /** The same workflow, as the server has written it. */
  function rewritten({ flow, document }: Snapshot) {
    setHistory((was) => (was.now.flow === flow ? { ...was, now: { flow, document } } : was));
  }

  return { ...history, push, travel, rewritten };
}

/** A workflow that is being edited: it can be undone, and saves itself. */
export function useDraft(opened: Schemas["OpenWorkflow"]) {
  const path = { ...useSpace().path, name: opened.name };
  const { past, now, future, push, travel, rewritten } = useHistory(() => snapshotOf(opened));
  const kept = useRef({ flow: now.flow, version: opened.version });
  const queue = useRef(Promise.resolve(0));
  const [saved, setSaved] = useState(kept.current);
  const [error, setError] = useState<unknown>();
  const stale = error instanceof ApiError && error.status === 409;
  const unsaved = now.flow !== saved.flow;

  const send = useCallbackRef(async () => {
    if (now.flow === kept.current.flow) return kept.current.version;
    try {
      const body = { ...editOf(now), version: kept.current.version };
      const { data } = await client.PUT("/api/spaces/{space_id}/workflows/{name}", { params: { path }, body });
      const { version, document } = data as Schemas["OpenWorkflow"];
      kept.current = { flow: now.flow, version };
      setSaved(kept.current);
      rewritten({ flow: now.flow, document });
      setError(undefined);
      void refresh("/api/spaces/{space_id}/workflows/{name}/versions");
      return version;
    } catch (failure) {
      setError(failure);
      throw failure;
    }
  });

  /** Gives the version that holds every change so far. One save waits for another, since it builds on that version. */
  const save = useCallbackRef(() => {
    queue.current = queue.current.then(send, send);
    return queue.current;
  });

  useEffect(() => {
    if (!unsaved || stale) return;
    const timer = setTimeout(() => save().catch(() => {}), PAUSE_BEFORE_SAVING); // `error` shows why
    return () => clearTimeout(timer);
  }, [now.flow, unsaved, stale, save]);

  return {
    ...now,
    name: opened.name,
    folder: opened.folder,
    version: saved.version,
    unsaved,
    stale,
    error: unsaved ? error : undefined,
    save,
    edit: (change: (flow: Mapping) => Mapping) => push((was) => ({ ...was, flow: change(was.flow) })),
    replace: (snapshot: Snapshot) => push(() => snapshot),
    undo: past.length ? () => travel(-1) : undefined,
    redo: future.length ? () => travel(1) : undefined,
  };
}

export type Draft = ReturnType<typeof useDraft>;
