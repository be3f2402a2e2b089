import dagre from "@dagrejs/dagre";
import { listOf, type Mapping, mappingOf, textOf, withEntry } from "@/forms/values";
import { kindOf, type Link, linksOf, stepsOf } from "./graph";
import type { Kinds } from "./kinds";

export interface Point {
  x: number;
  y: number;
}
export type Places = ReadonlyMap<string, Point>;

export const WIDTH = 160;
export const GAP = 58;
const HEIGHT = 108;

export function automatic(flow: Mapping, kinds: Kinds): Places {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", ranksep: GAP, nodesep: 16 });
  const steps = [...stepsOf(flow).keys()];
  for (const index of steps.keys()) graph.setNode(String(index), { width: WIDTH, height: HEIGHT });
  // Dagre stacks a step's followers from the last to the first. In the order of its ports, no connections cross.
  const rank = ({ from }: Link) =>
    kindOf(flow, kinds, from.step)?.ports.findIndex(({ name }) => name === from.port) ?? 0;
  for (const { from, to } of linksOf(flow, kinds)
    .sort((one, other) => rank(one) - rank(other))
    .reverse()) {
    graph.setEdge(String(steps.indexOf(from.step)), String(steps.indexOf(to)), {});
  }
  if (steps.length) dagre.layout(graph);
  return new Map(steps.map((step, index) => [step, graph.node(String(index)) as Point]));
}

/** At or below the wanted spot, where no step is. */
export function freeSpot(places: Places, { x, y }: Point): Point {
  const taken = [...places.values()].some((one) => Math.abs(one.x - x) < WIDTH && Math.abs(one.y - y) < HEIGHT);
  return taken ? freeSpot(places, { x, y: y + HEIGHT / 4 }) : { x, y };
}

/** Where each step is drawn: where the workflow says, or else where there is room. */
export function placesOf(flow: Mapping, kinds: Kinds): Places {
  const places = new Map<string, Point>();
  for (const [step, place] of mappingOf(flow.get("layout"))) {
    const [x = Number.NaN, y = Number.NaN] = listOf(place).map((part) => Number(textOf(part)));
    if (stepsOf(flow).has(step) && Number.isFinite(x + y)) places.set(step, { x, y });
  }
  if (places.size === stepsOf(flow).size) return places;
  for (const [step, place] of automatic(flow, kinds)) if (!places.has(step)) places.set(step, freeSpot(places, place));
  return places;
}

export function withPlaces(flow: Mapping, places: Iterable<readonly [string, Point]>): Mapping {
  const whole = (number: number) => ({ number: String(Math.round(number)) });
  return withEntry(flow, "layout", new Map([...places].map(([step, { x, y }]) => [step, [whole(x), whole(y)]])));
}
