import type { Schemas } from "@/api/client";
import type { Parse } from "../ParseFields";

/** On the user's computer or, with only a name, among the space's files. */
export type Offered = File | { name: string };

export interface Unlocking {
  password: string | null;
  key: string | null;
}

/** A file, sheet or member of a zip file, with what the user has chosen for it. */
export interface Table {
  id: string;
  upload: string;
  title: string;
  /** The file's name, if the title is a sheet's. */
  within: string | null;
  password: string | null;
  chosen: boolean;
  dataset: string;
  source: string;
  settings: Parse;
  exclude: string[];
  keepRejected: boolean;
  outcome?: Schemas["LoadOutcome"];
  error?: unknown;
}

/** Without its endings: those of any packing, and then one of a format. */
export function stem(file: string): string {
  const name = file.split("/").at(-1) ?? file;
  return name.replace(/(\.(gz|zip|aes|enc|gpg|pgp|asc))+$/i, "").replace(/(?<=.)\.[a-z][a-z0-9]{1,8}$/i, "");
}

export function tablesOf(
  file: Offered,
  upload: string,
  found: Schemas["TableInFile"][],
  { password, key }: Unlocking,
  dataset?: string,
): Table[] {
  const several = found.length > 1;
  return found.map(({ member, sheet }, index) => {
    const sheets = found.filter((other) => other.member === member).length > 1;
    return {
      id: `${upload}/${index}`,
      upload,
      title: sheets ? String(sheet) : (member ?? file.name),
      within: several ? (sheets && member) || file.name : null,
      password,
      chosen: !dataset || index === 0,
      dataset: dataset ?? [stem(member ?? file.name), sheets && sheet].filter(Boolean).join(" "),
      source: "",
      // A source keeps its first settings, so a lone sheet is not named: the next file's may have another name.
      settings: { key, member, sheet: sheets ? sheet : null },
      exclude: [],
      keepRejected: false,
    };
  });
}

export function rejectedDataset(table: Table): string {
  return `${table.dataset.trim()} rejected`;
}

export function toRead(table: Table) {
  const { password, settings, dataset, source, keepRejected } = table;
  return {
    password,
    settings,
    dataset,
    source: source || null,
    rejected: keepRejected ? rejectedDataset(table) : null,
  };
}

export function isLoaded({ outcome }: Table): boolean {
  return typeof outcome?.rows === "number";
}
