import { useReactFlow } from "@xyflow/react";
import { createContext, use, useMemo, useState } from "react";
import { type Mapping, mapping, mappingOf, toJson, unusedName, type Value, withEntry } from "@/forms/values";
import * as graph from "./graph";
import type { Kinds } from "./kinds";
import { automatic, freeSpot, GAP, type Point, placesOf, WIDTH, withPlaces } from "./layout";
import type { Draft } from "./useDraft";
import { useOverview } from "./useOverview";

export interface NewStep {
  type: string;
  name: string;
  settings?: Record<string, string>;
}

export const FIT = { maxZoom: 1, padding: "20px" } as const;

/** What the panels share: the workflow, what is known about it, what is selected, and the changes to it. */
export function useEditorState(draft: Draft, kinds: Kinds) {
  const { flow, edit, name } = draft;
  const canvas = useReactFlow();
  const [chosen, select] = useState(() => [...graph.stepsOf(flow).keys()].slice(-1));
  const [shown, show] = useState<graph.Port>();
  const [tried, setTried] = useState<Record<string, string>>({});
  const steps = graph.stepsOf(flow);
  const links = useMemo(() => graph.linksOf(flow, kinds), [flow, kinds]);
  const outline = JSON.stringify([[...steps.keys()], links]);
  // Arranging is slow, and no other change moves a step.
  const places = useMemo(() => placesOf(flow, kinds), [outline, flow.get("layout")]);

  // Moving a step changes no row.
  const document = useMemo(() => toJson(withEntry(flow, "layout", undefined)), [flow]);
  const defaults = flow.get("parameters");
  const asked = useMemo(() => {
    const given = Object.entries(tried).filter(([one, text]) => text && needsTrial(mappingOf(defaults).get(one)));
    return { document, name, parameters: Object.fromEntries(given) };
  }, [document, name, tried, defaults]);
  const overview = useOverview(asked, steps.size > 0);

  const selected = chosen.filter((one) => steps.has(one));
  const step = selected.length === 1 ? selected[0] : undefined;
  // What an export rejects is known only once it runs, so the rows that go in are shown.
  const ports = step === undefined || isExport(step) ? [] : portsOf(step);
  const port = shown && shown.step === step && ports.includes(shown.port) ? shown.port : ports[0];

  function isExport(one: string): boolean {
    return graph.settingsOf(flow, one).get("type") === "export";
  }

  function portsOf(one: string): string[] {
    if (isExport(one) && !graph.settingsOf(flow, one).has("table")) return []; // a file rejects no row
    const declared = graph.kindOf(flow, kinds, one)?.ports.map((kind) => kind.name) ?? ["*"];
    if (!declared.includes("*")) return declared;
    const used = links.filter(({ from }) => from.step === one).map(({ from }) => from.port);
    const found = new Set([...Object.keys(overview.steps.get(one)?.ports ?? {}), ...used]);
    return found.size ? [...found] : [graph.MAIN_PORT];
  }

  function reveal() {
    setTimeout(() => canvas.fitView(FIT), 50); // once the new steps have been measured
  }

  /** It takes the rows of the port that is shown. */
  function add({ type, name: wanted, settings }: NewStep, at?: Point) {
    const added = unusedName(wanted, steps);
    const socket = kinds.get(type)?.input_settings[0];
    const from = socket && step !== undefined && port ? { step, port } : undefined;
    const beside = from && places.get(from.step);
    const first = places.values().next().value ?? { x: 0, y: 0 };
    const place = at ?? freeSpot(places, beside ? { x: beside.x + WIDTH + GAP, y: beside.y } : first);
    const grown = graph.changed(flow, ["steps", added], mapping({ type, ...settings }));
    const linked = from && socket ? graph.connected(grown, kinds, from, added, socket) : grown;
    edit(() => withPlaces(linked, [...places, [added, place]]));
    select([added]);
    if (!at) reveal();
  }

  function paste(copied: Mapping) {
    const part = graph.freelyNamed(copied, kinds, flow);
    const below = Math.max(0, ...[...places.values()].map(({ y }) => y + 140));
    const own = [...placesOf(part, kinds)];
    const top = Math.min(...own.map(([, { y }]) => y));
    const moved = own.map(([one, { x, y }]) => [one, { x, y: y - top + below }] as const);
    const all = new Map<string, Value>([...steps, ...graph.stepsOf(part)]);
    edit(() => withPlaces(withEntry(flow, "steps", all), [...places, ...moved]));
    select([...graph.stepsOf(part).keys()]);
    reveal();
  }

  function copied(): Mapping {
    const only = <Item>(all: ReadonlyMap<string, Item>) => new Map([...all].filter(([one]) => selected.includes(one)));
    return withPlaces(mapping({ steps: only(steps) }), only(places));
  }

  return {
    ...{ draft, kinds, flow, steps, links, places, asked, overview, selected, step, ports, port, tried },
    ...{ select, setTried, portsOf, add, paste, copied },
    show(one: graph.Port) {
      select([one.step]);
      show(one);
    },
    remove: (names: string[]) => edit((was) => names.reduce((rest, one) => graph.without(rest, kinds, one), was)),
    move: (moved: ReadonlyMap<string, Point>) => edit((was) => withPlaces(was, [...placesOf(was, kinds), ...moved])),
    rename(old: string, next: string) {
      edit((was) => graph.renamed(was, kinds, old, next));
      select((was) => was.map((one) => (one === old ? next : one)));
    },
    arrange() {
      edit((was) => withPlaces(was, automatic(was, kinds)));
      reveal();
    },
    /** Those of a workflow that a step uses are the step's too. */
    problemsOf: (one: string) =>
      overview.problems.flatMap((problem) => {
        if (problem.step === one) return [problem];
        const inner = problem.step?.startsWith(`${one}/`) && !steps.has(problem.step);
        return inner ? [{ ...problem, setting: [], message: `In ${problem.step}: ${problem.message}` }] : [];
      }),
  };
}

export const EditorContext = createContext<ReturnType<typeof useEditorState> | null>(null);

export function useEditor() {
  return use(EditorContext) as ReturnType<typeof useEditorState>;
}

/** Previews can have a value of their own for a parameter that has no default, or one that changes with the day. */
export function needsTrial(fallback: unknown): boolean {
  return fallback === null || (typeof fallback === "string" && fallback.includes("${"));
}
