/** A workflow as steps and connections. Every change gives a new workflow, and leaves the old one as it was. */

import {
  isMapping,
  listOf,
  type Mapping,
  type Maybe,
  mappingOf,
  type Path,
  textOf,
  unusedName,
  withEntry,
  withName,
  withValue,
} from "@/forms/values";
import type { Kind, Kinds } from "./kinds";

export const MAIN_PORT = "rows";

export interface Port {
  step: string;
  port: string;
}

export interface Link {
  from: Port;
  to: string;
  /** Which of the step's `input_settings` it is. */
  socket: string;
  /** Within the step. */
  path: Path;
}

export function stepsOf(flow: Mapping): Mapping {
  return mappingOf(flow.get("steps"));
}

export function settingsOf(flow: Mapping, step: string): Mapping {
  return mappingOf(stepsOf(flow).get(step));
}

export function kindOf(flow: Mapping, kinds: Kinds, step: string): Kind | undefined {
  return kinds.get(textOf(settingsOf(flow, step).get("type")));
}

export function changed(flow: Mapping, path: Path, value: Maybe): Mapping {
  return mappingOf(withValue(flow, path, value));
}

export function referenceTo({ step, port }: Port): string {
  return port === MAIN_PORT ? step : `${step}.${port}`;
}

export function portAt(flow: Mapping, reference: string): Port {
  const dot = stepsOf(flow).has(reference) ? -1 : reference.lastIndexOf(".");
  return dot < 0
    ? { step: reference, port: MAIN_PORT }
    : { step: reference.slice(0, dot), port: reference.slice(dot + 1) };
}

function references(value: Maybe, [key, ...rest]: string[], path: Path): { path: Path; reference: string }[] {
  if (!isMapping(value) && !Array.isArray(value)) return textOf(value) ? [{ path, reference: textOf(value) }] : [];
  return [...value.entries()]
    .filter(([name]) => key === "*" || key === name)
    .flatMap(([name, item]) => references(item, rest, [...path, name]));
}

export function linksOf(flow: Mapping, kinds: Kinds): Link[] {
  return [...stepsOf(flow)].flatMap(([to, settings]) =>
    (kindOf(flow, kinds, to)?.input_settings ?? []).flatMap((socket) =>
      references(settings, socket.split("."), [])
        .map(({ path, reference }) => ({ from: portAt(flow, reference), to, socket, path }))
        .filter(({ from }) => stepsOf(flow).has(from.step)),
    ),
  );
}

/** A step, and all that take its rows. None of them can be its input. */
export function downstream(links: Link[], step: string): Set<string> {
  const found = new Set([step]);
  for (const name of found) for (const { from, to } of links) if (from.step === name) found.add(to);
  return found;
}

export function connected(flow: Mapping, kinds: Kinds, from: Port, to: string, socket: string): Mapping {
  const [setting = "", star, inner] = socket.split(".");
  const present = settingsOf(flow, to).get(setting);
  const put = (path: Path) => changed(flow, ["steps", to, setting, ...path], referenceTo(from));
  if (!star) return put([]);
  const shape = kindOf(flow, kinds, to)?.shape.settings.find(({ name }) => name === setting)?.shape;
  const named = present == null ? (shape?.kind === "either" ? shape.full : shape)?.kind === "map" : isMapping(present);
  if (!named) return put(inner ? [listOf(present).length, inner] : [listOf(present).length]);
  const entries = mappingOf(present);
  const waiting = [...entries].find(([, entry]) => !(inner ? mappingOf(entry).get(inner) : entry));
  const name = waiting?.[0] ?? unusedName(referenceTo(from).replaceAll(".", "_"), entries);
  return put(inner ? [name, inner] : [name]);
}

/** From the last, since taking one out of a list moves those after it. */
function relinked(flow: Mapping, links: Link[], to: (link: Link) => Port | undefined): Mapping {
  return links.reduceRight((result, link) => {
    const port = to(link);
    return changed(result, ["steps", link.to, ...link.path], port && referenceTo(port));
  }, flow);
}

export function disconnected(flow: Mapping, links: Link[]): Mapping {
  return relinked(flow, links, () => undefined);
}

/** The gap that a step leaves in a simple chain is closed. */
export function without(flow: Mapping, kinds: Kinds, step: string): Mapping {
  const links = linksOf(flow, kinds);
  const inputs = links.filter(({ to }) => to === step);
  const outputs = links.filter(({ from }) => from.step === step);
  const before = inputs.length === 1 ? inputs[0]?.from : undefined;
  const closed = relinked(flow, outputs, ({ from }) => (from.port === MAIN_PORT ? before : undefined));
  const rest = changed(closed, ["steps", step], undefined);
  return rest.has("layout") ? changed(rest, ["layout", step], undefined) : rest;
}

export function renamed(flow: Mapping, kinds: Kinds, step: string, name: string): Mapping {
  const outputs = linksOf(flow, kinds).filter(({ from }) => from.step === step);
  return ["steps", "layout"]
    .filter((section) => flow.has(section))
    .reduce(
      (result, section) => withEntry(result, section, withName(result.get(section), step, name)),
      relinked(flow, outputs, ({ from }) => ({ ...from, step: name })),
    );
}

/** Steps from elsewhere get names that are free here, and keep their connections among themselves. */
export function freelyNamed(part: Mapping, kinds: Kinds, flow: Mapping): Mapping {
  return [...stepsOf(part).keys()]
    .filter((step) => stepsOf(flow).has(step))
    .reduce((result, step) => {
      const taken = { has: (name: string) => stepsOf(flow).has(name) || stepsOf(result).has(name) };
      return renamed(result, kinds, step, unusedName(step, taken));
    }, part);
}
