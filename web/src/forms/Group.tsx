import { CloseButton, Group, UnstyledButton } from "@mantine/core";
import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import { Fragment, type ReactNode, useState } from "react";
import { type FieldProps, FormContext, isWithin, useSurroundings } from "./context";
import { Field, isCheckbox, specialField } from "./Field";
import classes from "./forms.module.css";
import { Problems } from "./Problems";
import type { GroupShape, Setting } from "./shapes";
import { mappingOf, textOf, withEntry } from "./values";

const FEW = 3;

interface Props extends FieldProps<GroupShape> {
  /** The settings to show at once, in this order. */
  main?: string[];
  /** Those that are drawn elsewhere, or not at all. */
  hidden?: string[];
  /** Whether the rest are shown, if a control elsewhere decides that. */
  unfolded?: boolean;
  /** The control that chooses between alternatives, and the setting above which it stands. */
  chooser?: { control: ReactNode; before?: string };
}

/** Settings with their labels. Those that are seldom needed are folded away until they have a value. */
export function GroupField({ main, hidden = [], chooser, unfolded, ...props }: Props) {
  const { shape, value, onChange, path } = props;
  const { problems } = useSurroundings();
  const [asked, setOpen] = useState(false);
  const open = unfolded ?? asked;
  const [given] = useState(new Set<string>()); // a field must not vanish while it is being emptied
  const values = mappingOf(value);
  const settings = shape.settings.filter(({ name }) => !hidden.includes(name));
  const first = main ?? settings.filter((one, index) => one.required || index < FEW).map(({ name }) => name);
  for (const { name } of open ? [] : settings) {
    if (values.has(name) || problems.some((problem) => isWithin(problem, [...path, name]))) given.add(name);
  }
  const shown = [...new Set([...first, ...given])];
  const rest = settings.filter(({ name }) => !shown.includes(name));
  const strays = [...values.keys()].filter((name) => ![...hidden, ...settings.map((one) => one.name)].includes(name));
  const draw = (setting: Setting) => {
    const leads = chooser?.before === setting.name;
    return [
      leads && <Fragment key="the chooser">{chooser.control}</Fragment>, // it keeps the focus as the choice changes
      <SettingField {...props} key={setting.name} setting={setting} />,
    ];
  };
  const Chevron = open ? IconChevronDown : IconChevronRight;
  return (
    <div className={classes.group}>
      {shown.flatMap((name) => settings.filter((setting) => setting.name === name)).flatMap(draw)}
      <Problems path={path} except={[...shape.settings.map(({ name }) => name), ...strays]} />
      {strays.map((name) => (
        <div key={name}>
          <Group justify="space-between" wrap="nowrap" gap="xs">
            <code className={classes.stray}>{`${name}: ${textOf(values.get(name))}`}</code>
            <CloseButton aria-label={`Remove ${name}`} onClick={() => onChange(withEntry(value, name, undefined))} />
          </Group>
          <Problems path={[...path, name]} />
        </div>
      ))}
      {unfolded === undefined && rest.length > 0 && (
        <UnstyledButton className={classes.more} aria-expanded={open} onClick={() => setOpen(!open)}>
          <Chevron size={13} /> More settings
        </UnstyledButton>
      )}
      {open && rest.flatMap(draw)}
    </div>
  );
}

interface SettingProps extends FieldProps<GroupShape> {
  setting: Setting;
}

function SettingField({ shape: group, value, onChange, path, setting }: SettingProps) {
  const form = useSurroundings();
  const { name, label, shape, description, fallback } = setting;
  const values = mappingOf(value);
  const Control = specialField(group.title, name) ?? Field;
  // Columns are those of the group's own input, if it has one, and `x_columns` are those of the input `x`.
  const table = group.settings.find(
    (one) => one.shape.kind === "input" && (path.length > 0 || name === `${one.name}_columns`),
  );
  const columns = table && form.columnsAt(values.get(table.name));
  const bare = isCheckbox(shape.kind === "either" ? shape.short : shape, values.get(name));

  function change(item: Parameters<typeof onChange>[0]) {
    const next = withEntry(value, name, item);
    onChange(next.size ? next : undefined);
  }

  return (
    <div data-help={description} data-setting={name}>
      {!bare && (
        <div className={classes.label} title={description.replaceAll("`", "")}>
          {label}
        </div>
      )}
      <FormContext value={columns ? { ...form, columns, sides: [form.columns, columns] } : form}>
        <Control {...{ shape, label, fallback }} value={values.get(name)} onChange={change} path={[...path, name]} />
      </FormContext>
    </div>
  );
}
