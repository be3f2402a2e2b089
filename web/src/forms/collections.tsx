/** Lists, names with values, and values that have a short and a full form. */

import { ActionIcon, Button, CloseButton, Text } from "@mantine/core";
import { IconAdjustmentsHorizontal, IconArrowUp, IconPlus } from "@tabler/icons-react";
import { type ComponentType, type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { type FieldProps, useSurroundings } from "./context";
import { Field } from "./Field";
import classes from "./forms.module.css";
import { TextControl } from "./inputs";
import { Problems } from "./Problems";
import { isCompound, type Shape } from "./shapes";
import {
  isMapping,
  listOf,
  type Maybe,
  mappingOf,
  textOf,
  unusedName,
  type Value,
  withEntry,
  withName,
} from "./values";

type Of<Kind> = FieldProps<Extract<Shape, { kind: Kind }>>;

interface RowsProps {
  label: string;
  rows: ReactNode[];
  /** Each row is a card of several lines. */
  cards?: boolean;
  noun?: string;
  onAdd: () => void;
  onRemove: (index: number) => void;
  onRaise?: (index: number) => void;
  /** Beside the button that adds a row. */
  actions?: ReactNode;
}

function Rows({ label, rows, cards, noun, onAdd, onRemove, onRaise, actions }: RowsProps) {
  const list = useRef<HTMLDivElement>(null);
  const adder = useRef<HTMLButtonElement>(null);

  function add() {
    flushSync(onAdd);
    list.current?.children[rows.length]?.querySelector<HTMLElement>("input, [contenteditable]")?.focus();
  }

  function remove(index: number) {
    onRemove(index);
    adder.current?.focus();
  }

  return (
    <div className={classes.rows} ref={list}>
      {rows.map((row, index) => (
        <div key={`${index} of ${rows.length}`} className={classes.row} data-card={cards || undefined}>
          <div className={classes.grow}>{row}</div>
          <div className={classes.rowActions}>
            <CloseButton size="sm" aria-label={`Remove ${index + 1} of ${label}`} onClick={() => remove(index)} />
            {cards && onRaise && index > 0 && (
              <ActionIcon size="sm" aria-label={`Move up ${index + 1} of ${label}`} onClick={() => onRaise(index)}>
                <IconArrowUp size={13} />
              </ActionIcon>
            )}
          </div>
        </div>
      ))}
      <div className={classes.adders}>
        <Button
          ref={adder}
          variant="subtle"
          size="compact-xs"
          leftSection={<IconPlus size={13} />}
          aria-label={noun ? undefined : `Add to ${label}`}
          onClick={add}
        >
          {noun ? `Add ${noun}` : "Add"}
        </Button>
        {actions}
      </div>
    </div>
  );
}

function raised<Item>(items: Item[], index: number): Item[] {
  return items.toSpliced(index - 1, 2, ...items.slice(index - 1, index + 1).reverse());
}

function blank(shape: Shape): Value {
  return shape.kind === "group" ? new Map() : null;
}

interface ItemsProps extends FieldProps, Pick<RowsProps, "cards" | "noun" | "actions"> {
  fresh: Value;
  draw: (item: Omit<FieldProps, "shape">) => ReactNode;
}

export function Items({ value, onChange, path, label, fresh, draw, cards, noun, actions }: ItemsProps) {
  const items = listOf(value);
  const change = (next: Value[]) => onChange(next.length ? next : undefined);
  const rows = items.map((item, index) =>
    draw({
      value: item,
      onChange: (next) => change(items.with(index, next ?? (isMapping(item) ? new Map() : null))),
      path: [...path, index],
      label: `${label} ${index + 1}`,
    }),
  );
  return (
    <>
      <Rows
        {...{ label, rows, cards, noun, actions }}
        onAdd={() => change([...items, fresh])}
        onRemove={(index) => change(items.toSpliced(index, 1))}
        onRaise={(index) => change(raised(items, index))}
      />
      <Problems path={path} except={[...items.keys()]} />
    </>
  );
}

export function ListField(props: Of<"list">) {
  const { item } = props.shape;
  const condition = item.kind === "group" && item.title === "Condition";
  return (
    <Items
      {...props}
      fresh={condition ? new Map([["operator", "="]]) : blank(item)}
      noun={condition ? "a condition" : undefined}
      cards={isCompound(item)}
      draw={(one) => <Field {...one} shape={item} />}
    />
  );
}

interface MapProps extends Of<"map"> {
  Item?: ComponentType<FieldProps>;
  fresh?: Value;
  /** The name follows the value, until it has been given by hand. */
  nameFor?: (item: Maybe) => string;
}

export function MapField({
  shape,
  value,
  onChange,
  path,
  label,
  Item = Field,
  fresh = blank(shape.item),
  nameFor,
}: MapProps) {
  const entries = mappingOf(value);
  const names = [...entries.keys()];
  const change = (next: typeof entries) => onChange(next.size ? next : undefined);
  const cards = !["text", "scalar", "column", "input"].includes(shape.item.kind);
  // A formula's name is often that of a column, which it replaces.
  const key: Shape = path[0] === "set" ? { kind: "column" } : shape.key;

  function put(name: string, item: Value) {
    const follows = nameFor && (!name || name.replace(/_\d+$/, "") === nameFor(entries.get(name)));
    const wanted = follows && nameFor(item);
    const next = wanted ? unusedName(wanted, { has: (one) => one !== name && entries.has(one) }) : name;
    change(withName(withEntry(entries, name, item), name, next));
  }

  const rows = [...entries].map(([name, item], index) => (
    <div key={index} className={cards ? classes.lines : classes.pair}>
      <Name
        {...{ name, names, shape: key }}
        label={`Name ${index + 1} of ${label}`}
        onChange={(next) => change(withName(entries, name, next))}
      />
      <div>
        <Item
          shape={shape.item}
          value={item}
          onChange={(next) => put(name, next ?? blank(shape.item))}
          path={[...path, name]}
          label={`Value ${index + 1} of ${label}`}
        />
      </div>
    </div>
  ));
  return (
    <>
      <Rows
        {...{ label, rows, cards }}
        onAdd={() => entries.has("") || put("", fresh)}
        onRemove={(index) => change(new Map([...entries].toSpliced(index, 1)))}
        onRaise={(index) => change(new Map(raised([...entries], index)))}
      />
      <Problems path={path} except={names} />
    </>
  );
}

interface NameProps {
  name: string;
  names: string[];
  shape: Shape;
  label: string;
  onChange: (name: string) => void;
}

/** While the text is another entry's name, it stays in the field, and replaces nothing. */
function Name({ name, names, shape, label, onChange }: NameProps) {
  const [clash, setClash] = useState<string>();
  const { columns } = useSurroundings();

  function change(value: Maybe) {
    const text = textOf(value);
    const taken = text !== name && names.includes(text);
    setClash(taken ? text : undefined);
    if (!taken) onChange(text);
  }

  const options = shape.kind === "choice" ? shape.options.map((one) => ({ name: one, type: "", tags: [] })) : [];
  return (
    <div onBlurCapture={() => setClash(undefined)}>
      <TextControl
        shape={{ kind: "column" }}
        columns={shape.kind === "column" ? columns : options}
        value={clash ?? name}
        onChange={change}
        path={[label]}
        label={label}
        fallback={shape.kind === "column" ? "Column" : "Name"}
        plainly
      />
      {clash && (
        <Text size="xs" c="red">
          This name is taken.
        </Text>
      )}
    </div>
  );
}

function fits(shape: Shape, value: Value): boolean {
  if (shape.kind === "group" || shape.kind === "map") return isMapping(value);
  if (shape.kind === "list") return !isMapping(value) && typeof value !== "boolean";
  return !isMapping(value) && !Array.isArray(value) && (shape.kind === "boolean") === (typeof value === "boolean");
}

export function EitherField({ shape: { short, full }, ...props }: Of<"either">) {
  const { value, onChange, label, path } = props;
  // A stored key is not a longer way to name a key's file, and it is the usual choice in the studio.
  const isKey = full.kind === "group" && full.title === "StoredKey";
  const [wantsFull, setWantsFull] = useState(isKey);
  const isFull = value == null ? wantsFull : fits(full, value) && !fits(short, value);
  // The short form stands for the first setting of the full one.
  const first = full.kind === "group" && short.kind !== "choice" && !isKey ? full.settings[0] : undefined;

  function toggle() {
    setWantsFull(!isFull);
    if (!first || value == null) onChange(undefined);
    else onChange(isFull ? mappingOf(value).get(first.name) : new Map([[first.name, value]]));
  }

  function change(next: Maybe) {
    setWantsFull(isFull);
    onChange(next);
  }

  return (
    <div className={classes.row}>
      <div className={classes.grow}>
        {isFull || short.kind !== "text" || !first ? (
          <Field {...props} onChange={change} shape={isFull ? full : short} />
        ) : (
          <>
            <TextControl
              {...props}
              onChange={change}
              shape={first.shape.kind === "text" ? first.shape : short}
              fallback={first.label}
            />
            <Problems path={path} />
          </>
        )}
      </div>
      <MoreOptions label={label} on={isFull} onClick={toggle} mt={short.kind === "boolean" || isFull ? 0 : 4} />
    </div>
  );
}

export function MoreOptions({
  label,
  on,
  ...button
}: {
  label: string;
  on: boolean;
  onClick: () => void;
  mt?: number;
}) {
  return (
    <ActionIcon
      {...button}
      size="sm"
      variant={on ? "light" : "subtle"}
      aria-label={`More options for ${label}`}
      aria-pressed={on}
      title={on ? "Fewer options" : "More options"}
    >
      <IconAdjustmentsHorizontal size={14} />
    </ActionIcon>
  );
}
