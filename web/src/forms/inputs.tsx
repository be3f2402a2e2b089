/** The controls for a single value, and for a list of simple ones. */

import {
  ActionIcon,
  Autocomplete,
  Checkbox,
  type ComboboxItem,
  type ComboboxParsedItem,
  Group,
  Menu,
  MultiSelect,
  Select,
  TagsInput,
} from "@mantine/core";
import { IconVariable } from "@tabler/icons-react";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { TypeChip } from "@/ui";
import { capitalised } from "@/ui/format";
import { type FieldProps, type Heading, useInvalid, useSurroundings } from "./context";
import type { Shape } from "./shapes";
import { listOf, plain, retyped, textOf } from "./values";

export function asParameter(name: string): string {
  return `\${${name}}`;
}

const DATES = { "yyyy-MM-dd": "The day of the run", "yyyy-MM-dd-1": "The day before" };

interface PickerProps {
  label: string;
  /** A date can stand here too. */
  dated?: boolean;
  onPick: (reference: string) => void;
}

function ParameterPicker({ label, dated, onPick }: PickerProps) {
  const { parameters } = useSurroundings();
  if (!parameters.length) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon size="sm" aria-label={`Use a parameter for ${label}`} title="Use a parameter">
          <IconVariable size={14} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Parameters</Menu.Label>
        {parameters.map((name) => (
          <Menu.Item key={name} onClick={() => onPick(asParameter(name))}>
            {name}
          </Menu.Item>
        ))}
        {dated && <Menu.Label>Dates</Menu.Label>}
        {dated &&
          Object.entries(DATES).map(([name, words]) => (
            <Menu.Item key={name} onClick={() => onPick(asParameter(name))}>
              {words}
            </Menu.Item>
          ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function withTypes(columns: Heading[]) {
  return ({ option }: { option: { value: string } }) => {
    const type = columns.find(({ name }) => name === option.value)?.type;
    return (
      <Group justify="space-between" wrap="nowrap" w="100%" gap="xs">
        <span>{option.value}</span>
        {type && <TypeChip type={type} />}
      </Group>
    );
  };
}

/** Once a choice is made, the others are still offered. */
function offered({ options, search }: { options: ComboboxParsedItem[]; search: string }) {
  const items = options as ComboboxItem[];
  if (items.some(({ value }) => value === search)) return items;
  return items.filter(({ value }) => value.toLowerCase().includes(search.toLowerCase().trim()));
}

/** A form may have a hundred lists of a hundred columns each. Only the open one is drawn. */
export const WHEN_OPEN = { keepMounted: false };
const DROPDOWN = {
  ...WHEN_OPEN,
  width: "max-content",
  position: "bottom-start",
  styles: { dropdown: { minWidth: 200 } },
} as const;

function useSuggestions(shape: Shape): string[] {
  const { listing, examples = [] } = shape.kind === "text" ? shape : {};
  // Each of a space's lists gives items with a name, as this one does.
  const route = `/api/spaces/{space_id}/${listing}` as "/api/spaces/{space_id}/datasets";
  const { data = [] } = api.useQuery("get", route, { params: { path: useSpace().path } }, { enabled: !!listing });
  return [...data.map(({ name }) => name), ...examples];
}

interface TextProps extends FieldProps {
  /** No parameter can stand here. */
  plainly?: boolean;
  /** In place of the step's own. */
  columns?: Heading[];
}

export function TextControl(props: TextProps) {
  const { shape, value, onChange, path, label, fallback, columns, plainly } = props;
  const form = useSurroundings();
  const headings = shape.kind === "column" ? (columns ?? form.columns) : [];
  const suggested = useSuggestions(shape);
  const hint = shape.kind === "column" ? "Column" : suggested.length ? "Choose or type" : "";
  const change = (text: string) =>
    onChange(text === "" ? undefined : shape.kind === "scalar" ? retyped(value, text) : text);
  const pick = (reference: string) => change(shape.kind === "text" ? textOf(value) + reference : reference);
  return (
    <Autocomplete
      aria-label={label}
      value={textOf(value)}
      onChange={change}
      data={[...new Set([...headings.map(({ name }) => name), ...suggested])]}
      filter={offered}
      renderOption={withTypes(headings)}
      comboboxProps={DROPDOWN}
      placeholder={fallback == null || fallback === "" ? hint : String(fallback)}
      error={useInvalid(path)}
      spellCheck={false}
      rightSection={
        !plainly &&
        form.parameters.length > 0 && <ParameterPicker label={label} dated={shape.kind !== "column"} onPick={pick} />
      }
      rightSectionPointerEvents="all"
    />
  );
}

export function ChoiceControl({ shape, value, onChange, path, label, fallback }: FieldProps) {
  const { inputs, parameters } = useSurroundings();
  const options = shape.kind === "choice" ? [...shape.options, ...parameters.map(asParameter)] : inputs;
  const chosen = textOf(value) || (typeof fallback === "string" ? fallback : "");
  const words = (option: string) => (shape.kind === "choice" && /^\w+$/.test(option) ? capitalised(option) : option);
  return (
    <Select
      aria-label={label}
      value={chosen || null}
      onChange={(option) => onChange(option ?? undefined)}
      data={[...new Set([...options, chosen])].filter(Boolean).map((one) => ({ value: one, label: words(one) }))}
      placeholder={shape.kind === "input" ? "Not connected" : "Not set"}
      allowDeselect={false}
      comboboxProps={WHEN_OPEN}
      clearable={fallback == null}
      error={useInvalid(path)}
    />
  );
}

export function BooleanControl({ value, onChange, label, fallback }: FieldProps) {
  return (
    <Group justify="space-between" wrap="nowrap">
      <Checkbox
        label={label}
        checked={(value ?? fallback) === true}
        onChange={({ target: { checked } }) => onChange(checked === (fallback ?? false) ? undefined : checked)}
      />
      <ParameterPicker label={label} onPick={onChange} />
    </Group>
  );
}

/** `shape` is that of an item. */
export function PickedList({ shape, value, onChange, path, label, fallback }: FieldProps) {
  const { columns, inputs } = useSurroundings();
  const suggested = useSuggestions(shape);
  const items = listOf(value);
  const texts = items.map(textOf);
  const item = (text: string) => items[texts.indexOf(text)] ?? (shape.kind === "scalar" ? plain(text) : text);
  const shared = {
    "aria-label": label,
    value: texts,
    comboboxProps: WHEN_OPEN,
    onChange: (next: string[]) => onChange(next.length ? next.map(item) : undefined),
    error: useInvalid(path),
  };
  const hint = (otherwise: string) => (texts.length ? "" : Array.isArray(fallback) ? fallback.join(", ") : otherwise);
  if (shape.kind === "choice" || shape.kind === "input") {
    const options = shape.kind === "choice" ? shape.options : inputs;
    return <MultiSelect {...shared} data={[...new Set([...options, ...texts])]} placeholder={hint("Choose")} />;
  }
  return (
    <TagsInput
      {...shared}
      data={shape.kind === "column" ? columns.map(({ name }) => name) : [...new Set(suggested)]}
      renderOption={withTypes(columns)}
      splitChars={["\n"]}
      isDuplicate={(text, others) => others.includes(text)}
      placeholder={hint(shape.kind === "column" ? "Choose columns" : "Type, then Enter")}
    />
  );
}
