import { Button, Select } from "@mantine/core";
import { IconSparkles } from "@tabler/icons-react";
import { type MouseEvent, useState } from "react";
import { flushSync } from "react-dom";
import { api } from "@/api/client";
import { useSpace } from "@/app/session";
import { notify, notifyError } from "@/ui";
import { isNumeric } from "./Condition";
import { type Built, builtFrom, CHECKS, type Check, formulaOf, nameOf } from "./checks";
import { Items, MoreOptions } from "./collections";
import { type FieldProps, useSurroundings } from "./context";
import { FormulaControl } from "./Formula";
import classes from "./forms.module.css";
import { GroupField } from "./Group";
import { PickedList, TextControl, WHEN_OPEN } from "./inputs";
import { Problems } from "./Problems";
import type { GroupShape } from "./shapes";
import { listOf, type Mapping, type Maybe, mapping, mappingOf, textOf, unusedName, withEntry } from "./values";

const KINDS = [
  ...CHECKS.map(({ kind, label }) => ({ value: kind, label })),
  { value: "together", label: "These columns are unique together" },
  { value: "formula", label: "A formula is true" },
];

const DRAWN = ["name", "group", "check", "unique"];

// Of more rules than this, one is open at a time: the list stays short, and typing stays quick.
const MOST_OPEN = 8;

export function RulesField(props: FieldProps) {
  const { columns } = useSurroundings();
  const names = new Set(listOf(props.value).map((rule) => textOf(mappingOf(rule).get("name"))));
  const present = (column: string): Built => ({ check: CHECKS[0] as Check, column, values: [] });
  const first = present(columns.find(({ name }) => !names.has(nameOf(present(name))))?.name ?? "");
  const shape = (props.shape as { item: GroupShape }).item;
  const count = listOf(props.value).length;
  const [opened, open] = useState<number>();

  function change(next: Maybe) {
    if (listOf(next).length !== count) open(listOf(next).length > count ? count : undefined);
    props.onChange(next);
  }

  function draw(rule: Omit<FieldProps, "shape">) {
    const index = Number(rule.path.at(-1));
    if (count <= MOST_OPEN || index === opened) return <RuleField {...rule} shape={shape} names={names} />;
    return <ClosedRule {...rule} onOpen={() => open(index)} />;
  }

  return (
    <Items
      {...props}
      onChange={change}
      cards
      noun="a rule"
      fresh={mapping({ name: unusedName(nameOf(first), names), check: formulaOf(first, false) })}
      actions={<Suggest names={names} onFound={(rules) => props.onChange([...listOf(props.value), ...rules])} />}
      draw={draw}
    />
  );
}

function ClosedRule({ value, path, onOpen }: Omit<FieldProps, "shape"> & { onOpen: () => void }) {
  const rule = mappingOf(value);

  function open({ currentTarget: { parentElement: card } }: MouseEvent) {
    flushSync(onOpen);
    card?.querySelector("input")?.focus();
  }

  return (
    <>
      <button type="button" className={classes.closedRule} aria-expanded={false} onClick={open}>
        <strong>{textOf(rule.get("name"))}</strong>
        <code>{textOf(rule.get("check")) || `unique: ${listOf(rule.get("unique")).map(textOf).join(", ")}`}</code>
      </button>
      <Problems path={path} />
    </>
  );
}

function RuleField({ names, ...props }: FieldProps<GroupShape> & { names: Set<string> }) {
  const { value, onChange, path, label } = props;
  const { columns, settings } = useSurroundings();
  const groups = listOf(settings.get("groups")).map((group) => textOf(mappingOf(group).get("name")));
  const [unfolded, setUnfolded] = useState(false);
  const rule = mappingOf(value);
  const [mode, setMode] = useState<string>();
  const parsed = builtFrom(textOf(rule.get("check")));
  const kind = rule.has("unique") ? "together" : (mode ?? parsed?.check.kind ?? "formula");
  const built = kind === parsed?.check.kind ? parsed : undefined;
  const set = (name: string) => (next: Maybe) => onChange(withEntry(rule, name, next));

  /** The name follows the column and the test, until it has been given by hand. */
  function build(next: Built) {
    const name = textOf(rule.get("name"));
    const follows = !name || (parsed && name.replace(/_\d+$/, "") === nameOf(parsed));
    const renamed = follows ? unusedName(nameOf(next), { has: (one) => one !== name && names.has(one) }) : name;
    const named = withEntry(withEntry(rule, "unique", undefined), "name", renamed);
    onChange(withEntry(named, "check", formulaOf(next, isNumeric(columns, next.column))));
  }

  function choose(next: string | null) {
    const check = CHECKS.find((one) => one.kind === next);
    const column = parsed?.column ?? columns[0]?.name ?? "";
    setMode(check ? undefined : (next ?? undefined));
    if (check) build({ check, column, values: [] });
    else if (next === "formula") set("unique")(undefined);
    else onChange(withEntry(withEntry(rule, "check", undefined), "unique", [column]));
  }

  const part = (name: string) => ({ value: rule.get(name), onChange: set(name), path: [...path, name] });
  return (
    <div className={classes.lines}>
      <div className={classes.ruleHead}>
        <TextControl {...part("name")} shape={{ kind: "text" }} label={`Name of ${label}`} fallback="Name" plainly />
        <TextControl
          {...part("group")}
          shape={{ kind: "text", examples: groups }}
          label={`Group of ${label}`}
          fallback="Group"
          plainly
        />
        <MoreOptions label={label} on={unfolded} onClick={() => setUnfolded(!unfolded)} />
      </div>
      <div className={built && classes.pair}>
        {built && (
          <TextControl
            shape={{ kind: "column" }}
            value={built.column}
            onChange={(column) => build({ ...built, column: textOf(column) })}
            path={[...path, "check"]}
            label={`Column of ${label}`}
            plainly
          />
        )}
        <Select
          aria-label={`Test of ${label}`}
          data={KINDS}
          value={kind}
          allowDeselect={false}
          comboboxProps={WHEN_OPEN}
          onChange={choose}
        />
      </div>
      {built && <Operands built={built} onChange={(values) => build({ ...built, values })} />}
      {kind === "together" && (
        <PickedList
          {...part("unique")}
          onChange={(next) => set("unique")(next ?? [])}
          shape={{ kind: "column" }}
          label={`Columns of ${label}`}
        />
      )}
      {kind === "formula" && (
        <div onFocusCapture={() => setMode("formula")}>
          <FormulaControl {...part("check")} label={`Formula of ${label}`} />
        </div>
      )}
      {DRAWN.map((name) => (
        <Problems key={name} path={[...path, name]} />
      ))}
      <GroupField {...props} main={[]} hidden={DRAWN} unfolded={unfolded} />
    </div>
  );
}

function Operands({ built: { check, values }, onChange }: { built: Built; onChange: (values: string[]) => void }) {
  const shared = { shape: { kind: "text" }, path: ["operand"] } as const;
  if (check.template.includes("…")) {
    return (
      <PickedList {...shared} label="Values" value={values} onChange={(next) => onChange(listOf(next).map(textOf))} />
    );
  }
  if (!check.operands) return null;
  return (
    <div className={classes.pair}>
      {check.operands.map((label, index) => (
        <TextControl
          {...shared}
          key={label}
          label={label}
          fallback={label}
          value={values[index]}
          onChange={(next) => onChange(values.with(index, textOf(next)))}
        />
      ))}
    </div>
  );
}

type Suggested = Record<string, string | string[]>;

function Suggest({ names, onFound }: { names: Set<string>; onFound: (rules: Mapping[]) => void }) {
  const { rows } = useSurroundings();
  const { path } = useSpace();
  const profile = api.useMutation("post", "/api/spaces/{space_id}/previews/profile", {
    onError: notifyError,
    onSuccess({ validate_step }) {
      const rules = ((validate_step?.rules ?? []) as Suggested[]).filter(({ name }) => !names.has(String(name)));
      if (rules.length) onFound(rules.map(({ group: _, ...rule }) => mapping(rule)));
      else notify("The rows suggest no further rules.");
    },
  });
  return (
    <Button
      variant="subtle"
      size="compact-xs"
      leftSection={<IconSparkles size={13} />}
      disabled={!rows}
      loading={profile.isPending}
      onClick={() => rows && profile.mutate({ params: { path }, body: rows })}
    >
      Suggest rules
    </Button>
  );
}
