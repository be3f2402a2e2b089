import { Button, Group, Select, Text } from "@mantine/core";
import { useId } from "react";
import { Items } from "./collections";
import { type FieldProps, type Heading, useSurroundings } from "./context";
import classes from "./forms.module.css";
import { TextControl } from "./inputs";
import { Problems } from "./Problems";
import { isMapping, listOf, type Maybe, mapping, textOf, type Value } from "./values";

/** The parts of the diagram that each kind of join gives: Left only, Matched, Right only. */
const JOINS = [
  { value: "inner", parts: "M", label: "Matching rows" },
  { value: "left", parts: "LM", label: "All left rows" },
  { value: "right", parts: "MR", label: "All right rows" },
  { value: "full", parts: "LMR", label: "All rows of both" },
  { value: "left_only", parts: "L", label: "Left rows without a match" },
  { value: "right_only", parts: "R", label: "Right rows without a match" },
  { value: "full_without_intersection", parts: "LR", label: "All rows without a match" },
  { value: "cross", parts: "", label: "Every pair of rows" },
];
const REGIONS = [
  { part: "L", name: "Left rows without a match", d: "M44 7.1A24 24 0 1 0 44 44.9A24 24 0 0 1 44 7.1Z" },
  { part: "M", name: "Matching rows", d: "M44 7.1A24 24 0 0 0 44 44.9A24 24 0 0 0 44 7.1Z" },
  { part: "R", name: "Right rows without a match", d: "M44 7.1A24 24 0 1 1 44 44.9A24 24 0 0 0 44 7.1Z" },
];

/** The diagram is for the pointer; the list beside it does the same by keyboard. */
export function VennField({ value, onChange, path, label, fallback }: FieldProps) {
  const id = useId();
  const how = textOf(value) || String(fallback);
  const parts = JOINS.find((join) => join.value === how)?.parts;

  function toggle(toggled: string) {
    const next = [..."LMR"].filter((part) => (parts ?? "").includes(part) !== (part === toggled)).join("");
    if (next) onChange(JOINS.find((join) => join.parts === next)?.value);
  }

  return (
    <>
      <Group wrap="nowrap" gap="sm">
        <svg className={classes.venn} viewBox="0 0 88 52" aria-labelledby={id}>
          <title id={id}>Click a part to take its rows or leave them out</title>
          {REGIONS.map(({ part, name, d }) => (
            // biome-ignore lint/a11y/noStaticElementInteractions: the list beside it is the keyboard's control
            <path key={part} d={d} data-name={name} data-on={parts?.includes(part)} onClick={() => toggle(part)} />
          ))}
        </svg>
        <Select
          flex={1}
          aria-label={label}
          data={parts === undefined ? [...JOINS, how] : JOINS}
          value={how}
          allowDeselect={false}
          onChange={(next) => onChange(next ?? undefined)}
        />
      </Group>
      <Problems path={path} />
    </>
  );
}

type Pair = [left: string, right: string];

function pairOf(key: Maybe): Pair {
  return isMapping(key) ? [textOf(key.get("left")), textOf(key.get("right"))] : [textOf(key), textOf(key)];
}

function keyOf([left, right]: Pair): Value {
  return left === right ? left : mapping({ left, right });
}

/** How likely two columns are to be a key, by their names, tags and types. Zero is not at all. */
function likeness(left: Heading, right: Heading): number {
  const [one = "", other = ""] = [left, right].map(({ name }) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ""));
  const identifies = [one, other].every((name) => /(id|key|code|no|number|ref|sku|email)$/.test(name));
  const named = one === other ? 4 : identifies && (one.endsWith(other) || other.endsWith(one)) ? 2 : 0;
  const tagged = left.tags.some((tag) => right.tags.includes(tag)) ? 1 : 0;
  return named + tagged && named + tagged + (identifies ? 3 : 0) + (left.type === right.type ? 1 : 0);
}

function suggested([lefts, rights]: [Heading[], Heading[]], chosen: Pair[]): Pair[] {
  return lefts
    .filter(({ name }) => !chosen.some(([left]) => left === name))
    .flatMap((left) => rights.map((right) => ({ pair: [left.name, right.name] as Pair, score: likeness(left, right) })))
    .filter(({ score }) => score > 0)
    .sort((one, other) => other.score - one.score)
    .slice(0, 3)
    .map(({ pair }) => pair);
}

export function KeysField(props: FieldProps) {
  const { sides } = useSurroundings();
  const keys = listOf(props.value);
  const pairs = suggested(sides, keys.map(pairOf));
  const add = (pair: Pair) => props.onChange([...keys.filter((key) => key !== ""), keyOf(pair)]);
  return (
    <>
      <Items {...props} fresh="" noun="a key" draw={(key) => <KeyRow {...key} />} />
      {pairs.length > 0 && (
        <Group gap={6} mt={6}>
          <Text size="xs" c="dimmed">
            Suggested
          </Text>
          {pairs.map((pair) => (
            <Button key={pair.join()} size="compact-xs" variant="light" fw={500} onClick={() => add(pair)}>
              {[...new Set(pair)].join(" = ")}
            </Button>
          ))}
        </Group>
      )}
    </>
  );
}

function KeyRow({ value, onChange, path, label }: Omit<FieldProps, "shape">) {
  const { sides } = useSurroundings();
  const pair = pairOf(value);
  return (
    <>
      <div className={classes.pair}>
        {["Left", "Right"].map((side, index) => (
          <TextControl
            key={side}
            shape={{ kind: "column" }}
            columns={sides[index]}
            value={pair[index]}
            onChange={(name) => onChange(keyOf(pair.with(index, textOf(name)) as Pair))}
            path={path}
            label={`${side} column of ${label}`}
            fallback={`${side} column`}
          />
        ))}
      </div>
      <Problems path={path} />
    </>
  );
}
