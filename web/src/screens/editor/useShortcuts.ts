import { useWindowEvent } from "@mantine/hooks";
import { client, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { toJson } from "@/forms/values";
import { notifyError } from "@/ui";
import { stepsOf } from "./graph";
import { snapshotOf } from "./useDraft";
import { useEditor } from "./useEditor";

function isWithin({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

/** Fields, dialogs and the grid have their own uses for the keys. */
function isForCanvas(event: Event): boolean {
  return !isWithin(event, "input, textarea, [contenteditable], [role=dialog], [role=menu], [aria-label=Rows]");
}

export function focus(id: string): void {
  requestAnimationFrame(() => document.getElementById(id)?.focus());
}

function focusStep(step: string): void {
  document.querySelector<HTMLElement>(`.react-flow__node[data-id="${CSS.escape(step)}"]`)?.focus();
}

export function useShortcuts(onCanvas: boolean, run: () => void): void {
  const { draft, steps, step, selected, select, remove, copied, paste } = useEditor();
  const { path } = useSpace();

  function selectNext(by: number) {
    const names = [...steps.keys()];
    const index = step === undefined ? (by > 0 ? 0 : -1) : (names.indexOf(step) + by) % names.length;
    const next = names.at(index);
    if (next === undefined) return;
    select([next]);
    focusStep(next);
  }

  function actionFor(event: KeyboardEvent): (() => unknown) | undefined {
    // AltGr, which some keyboards need for brackets, counts as Ctrl and Alt.
    const command = (event.ctrlKey && !event.altKey) || event.metaKey;
    const keys = `${command ? "Ctrl " : ""}${command && event.shiftKey ? "Shift " : ""}${event.key.toLowerCase()}`;
    if (isWithin(event, "[role=dialog]")) return;
    if (keys === "Ctrl enter" && !event.defaultPrevented) return run;
    if (keys === "Ctrl s") return () => draft.save().catch(() => {}); // the banner says why
    if (keys === "escape" && step !== undefined && isWithin(event, "#step-settings")) {
      const closesList = event.defaultPrevented || isWithin(event, "[data-expanded]");
      return closesList ? undefined : () => focusStep(step);
    }
    if (!onCanvas || isWithin(event, "[contenteditable]")) return;
    const anywhere = { "Ctrl z": draft.undo, "Ctrl y": draft.redo, "Ctrl Shift z": draft.redo }[keys];
    if (anywhere || !isForCanvas(event)) return anywhere;
    return {
      "/": () => focus("step-search"),
      "[": () => selectNext(-1),
      "]": () => selectNext(1),
      e: () => focus("step-settings"),
      "Ctrl a": () => select([...steps.keys()]),
    }[keys];
  }

  useWindowEvent("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });

  function copy(event: ClipboardEvent) {
    if (!onCanvas || !isForCanvas(event) || !selected.length || !getSelection()?.isCollapsed) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", toJson(copied()));
    if (event.type === "cut") remove(selected);
  }

  useWindowEvent("copy", (event) => copy(event as ClipboardEvent));
  useWindowEvent("cut", (event) => copy(event as ClipboardEvent));
  useWindowEvent("paste", (event) => {
    const document = (event as ClipboardEvent).clipboardData?.getData("text/plain");
    if (!onCanvas || !isForCanvas(event) || !document?.includes("steps")) return;
    client.POST("/api/spaces/{space_id}/workflow-text", { params: { path }, body: { document } }).then(({ data }) => {
      const { flow } = snapshotOf(data as Schemas["WorkflowText"]);
      if (stepsOf(flow).size) paste(flow);
    }, notifyError);
  });
}
