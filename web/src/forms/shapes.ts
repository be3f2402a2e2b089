/** A step's JSON Schema, reduced to the few shapes that a form draws. */

import { capitalised } from "@/ui/format";

export interface JsonSchema {
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
  anyOf?: JsonSchema[];
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  format?: string;
  "x-listing"?: string;
  examples?: unknown[];
  enum?: unknown[];
  const?: unknown;
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  propertyNames?: JsonSchema;
  additionalProperties?: JsonSchema | boolean;
}

export interface Setting {
  name: string;
  label: string;
  shape: Shape;
  required: boolean;
  description: string;
  fallback: unknown;
}

export interface GroupShape {
  kind: "group";
  title: string;
  settings: Setting[];
}

export type Shape =
  /** `listing` is a list of the space, such as `datasets`, whose names are offered. */
  | { kind: "text"; listing?: string; examples?: string[] }
  | { kind: "scalar" | "boolean" | "input" | "column" | "formula" | "code" }
  | { kind: "choice"; options: string[] }
  | { kind: "list"; item: Shape }
  | { kind: "map"; key: Shape; item: Shape }
  /** It can be written in a short form or in a full one. */
  | { kind: "either"; short: Shape; full: Shape }
  | GroupShape;

const FORMATS = ["input", "column", "formula", "code"] as const;
const FULLNESS = ["boolean", "choice", "scalar", "text", "column", "input", "formula", "code", "list", "map", "group"];
const DEEPEST = 12; // a plug-in's settings may hold themselves

export function shapeOf(schema: JsonSchema, root = schema, depth = 0): Shape {
  const inner = (part: JsonSchema | boolean | undefined) =>
    shapeOf(typeof part === "object" && depth < DEEPEST ? part : {}, root, depth + 1);
  const format = FORMATS.find((one) => one === schema.format);
  if (format) return { kind: format };
  if (schema.$ref) return inner(root.$defs?.[schema.$ref.replace("#/$defs/", "")]);
  if (schema.anyOf) {
    const { examples, "x-listing": listing } = schema;
    const choices = schema.anyOf.filter(({ type }) => type !== "null");
    return union(choices.map((one) => inner({ examples, "x-listing": listing, ...one })));
  }
  if (schema.enum || "const" in schema) return { kind: "choice", options: (schema.enum ?? [schema.const]).map(String) };
  if (schema.type === "array") return { kind: "list", item: inner(schema.items) };
  if (schema.properties) {
    const settings = Object.entries(schema.properties).map(([name, one]) => ({
      name,
      label: one.title ?? capitalised(name),
      shape: inner(one),
      required: schema.required?.includes(name) ?? false,
      description: one.description ?? "",
      fallback: one.default,
    }));
    return { kind: "group", title: schema.title ?? "", settings };
  }
  if (schema.type === "object") {
    const key = inner({ type: "string", ...schema.propertyNames });
    return { kind: "map", key, item: inner(schema.additionalProperties) };
  }
  if (schema.type === "string") {
    return { kind: "text", listing: schema["x-listing"], examples: schema.examples?.map(String) };
  }
  return { kind: schema.type === "boolean" ? "boolean" : "scalar" };
}

function union(shapes: Shape[]): Shape {
  const list = shapes.find((shape) => shape.kind === "list");
  const item = list?.item;
  const items = item?.kind === "either" ? [item, item.short, item.full] : [item];
  let left = shapes.filter((shape) => !items.some((one) => one?.kind === shape.kind));
  if (left.some(({ kind }) => kind === "scalar")) {
    left = left.filter(({ kind }) => kind !== "text" && kind !== "boolean");
  }
  const sorted = left.toSorted((one, other) => FULLNESS.indexOf(one.kind) - FULLNESS.indexOf(other.kind));
  const [short = { kind: "scalar" } as Shape] = sorted;
  const full = sorted.at(-1) ?? short;
  return short.kind === full.kind ? short : { kind: "either", short, full };
}

/** Whether it is drawn as several controls. */
export function isCompound(shape: Shape): boolean {
  return shape.kind === "group" || shape.kind === "map" || (shape.kind === "list" && !isPicked(shape.item));
}

/** Whether a list of these fits into one control. */
export function isPicked({ kind }: Shape): boolean {
  return ["text", "scalar", "column", "choice", "input"].includes(kind);
}
