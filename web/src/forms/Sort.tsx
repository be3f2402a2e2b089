import { Select } from "@mantine/core";
import { Items } from "./collections";
import { type FieldProps, useSurroundings } from "./context";
import classes from "./forms.module.css";
import { TextControl } from "./inputs";
import { Problems } from "./Problems";
import { textOf } from "./values";

const DIRECTIONS = [
  { value: "asc", label: "Ascending" },
  { value: "desc", label: "Descending" },
];

export function SortField(props: FieldProps) {
  return <Items {...props} fresh="" noun="a column" draw={(key) => <SortKey {...key} />} />;
}

function SortKey({ value, onChange, path, label }: Omit<FieldProps, "shape">) {
  const text = textOf(value);
  const isColumn = useSurroundings().columns.some(({ name }) => name === text);
  const [, column = text, written = "asc"] = (!isColumn && /^(.*)\s(asc|desc)(?:ending)?$/is.exec(text)) || [];
  const direction = written.toLowerCase();
  const change = (name: string, way: string | null) => onChange(way === "desc" ? `${name} desc` : name);
  return (
    <>
      <div className={classes.pair}>
        <TextControl
          {...{ path, label }}
          shape={{ kind: "column" }}
          value={column}
          onChange={(name) => change(textOf(name), direction)}
        />
        <Select
          aria-label={`Direction of ${label}`}
          data={DIRECTIONS}
          value={direction}
          allowDeselect={false}
          onChange={(way) => change(column, way)}
        />
      </div>
      <Problems path={path} />
    </>
  );
}
