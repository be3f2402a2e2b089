/** A workflow's values. A plain object would reorder names like `2024`, and a plain number would lose `1.10`. */
export type Value = string | boolean | null | Numeral | Value[] | Mapping;
export type Mapping = ReadonlyMap<string, Value>;
export type Maybe = Value | undefined;
export type Path = readonly (string | number)[];

export interface Numeral {
  number: string;
}

const NOTHING: Mapping = new Map();
const NUMBER = /^-?(0|[1-9][0-9]{0,37})(\.[0-9]{1,38})?$/;

export function isMapping(value: unknown): value is Mapping {
  return value instanceof Map;
}

export function mappingOf(value: Maybe): Mapping {
  return isMapping(value) ? value : NOTHING;
}

/** A list of one item can be written as just that item. */
export function listOf(value: Maybe): Value[] {
  return value == null ? [] : Array.isArray(value) ? value : [value];
}

export function mapping(entries: Record<string, Value>): Mapping {
  return new Map(Object.entries(entries));
}

export function textOf(value: Maybe): string {
  if (value == null) return "";
  if (typeof value !== "object") return String(value);
  return "number" in value ? value.number : toJson(value);
}

export function isNumber(text: string): boolean {
  return NUMBER.test(text) && text !== "-0";
}

/** What this text means without quotes in a workflow: `1.10` is a number, and `04101` is text. */
export function plain(text: string): Value {
  if (text === "true" || text === "false") return text === "true";
  return isNumber(text) ? { number: text } : text;
}

/** A text that was in quotes, such as the postcode "10115", stays a text when it is changed. */
export function retyped(old: Maybe, text: string): Value {
  return typeof old === "string" && plain(old) !== old ? text : plain(text);
}

/** With `undefined`, the entry is removed. */
export function withEntry(map: Maybe, name: string, value: Maybe): Mapping {
  const next = new Map(mappingOf(map));
  if (value === undefined) next.delete(name);
  else next.set(name, value);
  return next;
}

export function withName(map: Maybe, old: string, name: string): Mapping {
  return new Map([...mappingOf(map)].map(([key, value]) => [key === old ? name : key, value]));
}

export function withValue(root: Maybe, [key, ...rest]: Path, value: Maybe): Maybe {
  if (key === undefined) return value;
  if (typeof key === "string") return withEntry(root, key, withValue(mappingOf(root).get(key), rest, value));
  const item = withValue(listOf(root)[key], rest, value);
  return item === undefined ? listOf(root).toSpliced(key, 1) : listOf(root).toSpliced(key, 1, item);
}

export function unusedName(wanted: string, taken: { has: (name: string) => boolean }): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
  return name;
}

/** From the server's `tree`. */
export function fromTree(tree: unknown): Value {
  if (Array.isArray(tree)) return tree.map(fromTree);
  if (typeof tree !== "object" || tree === null || !("entries" in tree)) return tree as Value;
  return new Map((tree.entries as [string, unknown][]).map(([name, item]) => [name, fromTree(item)]));
}

/** JSON that the server reads as YAML, which takes fewer characters unescaped. */
export function toJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(toJson).join(", ")}]`;
  if (isMapping(value)) return `{${[...value].map(([name, item]) => `${toJson(name)}: ${toJson(item)}`).join(", ")}}`;
  if (typeof value === "object" && value !== null) return value.number;
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}
