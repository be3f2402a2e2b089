import { Autocomplete, Checkbox, NativeSelect, NumberInput, SimpleGrid, Stack, TagsInput } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { LayoutField } from "./LayoutField";

export type Parse = Schemas["ParseSettings"];

export const LABELS = {
  format: "Format",
  encoding: "Character set",
  delimiter: "Delimiter",
  quote: "Quote",
  skip_rows: "Lines above",
  subheader_rows: "Lines under the header",
  footer_rows: "Lines below",
  locale: "Locale",
  decimal_mark: "Decimal mark",
  date_format: "Date format",
  watershed: "Watershed year",
  escape: "Escape",
  null_markers: "Missing values",
  header: "The first row names the columns",
  line_breaks: "A quoted cell can span lines",
  as_text: "Keep all columns as text",
};

const FORMATS = ["csv", "xlsx", "xls", "json", "jsonl", "parquet", "sas7bdat", "metro2"];
export const DATE_FORMATS = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"];
const USUAL = {
  encoding: ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "iso-8859-15", "shift_jis"],
  delimiter: [",", ";", "tab", "|", "space", "none"],
  quote: ['"', "'", "none"],
  escape: ["\\"],
  locale: ["en-GB", "en-US", "de-DE", "fr-FR", "es-ES", "it-IT", "nl-NL", "pt-BR"],
  date_format: DATE_FORMATS,
};

interface Props {
  settings: Parse;
  /** Shown in the fields that are left empty. */
  detected?: Record<string, string | number>;
  onChange: (settings: Parse) => void;
}

/** How a file is read. What is left empty is detected. */
export function ParseFields({ settings, detected = {}, onChange }: Props) {
  const set = (changed: Parse) => onChange({ ...settings, ...changed });
  const field = (name: keyof typeof LABELS, otherwise: string) => ({
    label: LABELS[name],
    placeholder: String(detected[name] ?? otherwise).replace("\t", "tab"),
  });
  const text = (name: keyof typeof USUAL, otherwise = "Detect") => (
    <Autocomplete
      {...field(name, otherwise)}
      data={USUAL[name]}
      value={settings[name] ?? ""}
      onChange={(value) => set({ [name]: value || null })}
    />
  );
  const count = (name: "skip_rows" | "subheader_rows" | "footer_rows" | "watershed", otherwise: string) => (
    <NumberInput
      {...field(name, otherwise)}
      min={0}
      allowDecimal={false}
      value={settings[name] ?? ""}
      onChange={(value) => set({ [name]: value === "" ? null : Number(value) })}
    />
  );
  const choice = (name: "format" | "decimal_mark", data: string[]) => (
    <NativeSelect
      label={LABELS[name]}
      data={[{ value: "", label: "Detect" }, ...data]}
      value={settings[name] ?? ""}
      onChange={(event) => set({ [name]: event.target.value || null })}
    />
  );
  const tick = (name: "header" | "as_text" | "line_breaks", otherwise: boolean) => (
    <Checkbox
      label={LABELS[name]}
      checked={settings[name] ?? otherwise}
      onChange={(event) => set({ [name]: event.target.checked })}
    />
  );
  return (
    <Stack gap="xs">
      <SimpleGrid cols={2} spacing="xs" verticalSpacing="xs">
        {choice("format", FORMATS)}
        {text("encoding")}
        {text("delimiter")}
        {text("quote")}
        {count("skip_rows", "Detect")}
        {count("subheader_rows", "0")}
        {count("footer_rows", "0")}
        {text("locale")}
        {choice("decimal_mark", [".", ","])}
        {text("date_format")}
        {count("watershed", "Default")}
        {text("escape")}
        <TagsInput
          label={LABELS.null_markers}
          placeholder={settings.null_markers?.length ? "" : "Such as NA"}
          value={settings.null_markers ?? []}
          onChange={(null_markers) => set({ null_markers })}
        />
      </SimpleGrid>
      <LayoutField layout={settings.layout} onChange={(layout) => set({ layout })} />
      {tick("header", true)}
      {tick("line_breaks", true)}
      {tick("as_text", false)}
    </Stack>
  );
}
