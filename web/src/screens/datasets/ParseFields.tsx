import { Autocomplete, Checkbox, NativeSelect, NumberInput, SimpleGrid, Stack, TagsInput } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { LayoutField } from "./LayoutField";

export type Parse = Schemas["ParseSettings"];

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
  const field = (name: keyof Parse, label: string, otherwise: string) => ({
    label,
    placeholder: String(detected[name] ?? otherwise).replace("\t", "tab"),
  });
  const text = (name: keyof typeof USUAL, label: string, otherwise = "Detect") => (
    <Autocomplete
      {...field(name, label, otherwise)}
      data={USUAL[name]}
      value={settings[name] ?? ""}
      onChange={(value) => set({ [name]: value || null })}
    />
  );
  const count = (name: "skip_rows" | "footer_rows" | "watershed", label: string, otherwise: string) => (
    <NumberInput
      {...field(name, label, otherwise)}
      min={0}
      allowDecimal={false}
      value={settings[name] ?? ""}
      onChange={(value) => set({ [name]: value === "" ? null : Number(value) })}
    />
  );
  const choice = (name: "format" | "decimal_mark", label: string, data: string[]) => (
    <NativeSelect
      label={label}
      data={[{ value: "", label: "Detect" }, ...data]}
      value={settings[name] ?? ""}
      onChange={(event) => set({ [name]: event.target.value || null })}
    />
  );
  const tick = (name: "header" | "as_text" | "line_breaks", label: string, otherwise: boolean) => (
    <Checkbox
      label={label}
      checked={settings[name] ?? otherwise}
      onChange={(event) => set({ [name]: event.target.checked })}
    />
  );
  return (
    <Stack gap="xs">
      <SimpleGrid cols={2} spacing="xs" verticalSpacing="xs">
        {choice("format", "Format", FORMATS)}
        {text("encoding", "Character set")}
        {text("delimiter", "Delimiter")}
        {text("quote", "Quote")}
        {count("skip_rows", "Lines above", "Detect")}
        {count("footer_rows", "Lines below", "0")}
        {text("locale", "Locale")}
        {choice("decimal_mark", "Decimal mark", [".", ","])}
        {text("date_format", "Date format")}
        {count("watershed", "Watershed year", "Default")}
        {text("escape", "Escape")}
        <TagsInput
          label="Missing values"
          placeholder={settings.null_markers?.length ? "" : "Such as NA"}
          value={settings.null_markers ?? []}
          onChange={(null_markers) => set({ null_markers })}
        />
      </SimpleGrid>
      <LayoutField layout={settings.layout} onChange={(layout) => set({ layout })} />
      {tick("header", "The first row names the columns", true)}
      {tick("line_breaks", "A quoted cell can span lines", true)}
      {tick("as_text", "Keep all columns as text", false)}
    </Stack>
  );
}
