export function number(value: number): string {
  return value.toLocaleString("en");
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${number(count)} ${count === 1 ? noun : plural}`;
}

export function fileSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  const size = (bytes / 1000 ** power).toLocaleString("en", { maximumSignificantDigits: 3 });
  return `${size} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A name from the server, such as `schema_changed`, as words. */
export function capitalised(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_.]/g, " ");
}

/** Settings or an event's details on one line, without those that are empty. */
export function describe(facts: object): string {
  const shown = (value: unknown): string => {
    if (Array.isArray(value)) return value.map(shown).join(", ");
    return value && typeof value === "object" ? describe(value) : String(value ?? "").replaceAll("\t", "tab");
  };
  return Object.entries(facts)
    .filter(([, value]) => shown(value))
    .map(([name, value]) => `${name.replaceAll("_", " ")}: ${shown(value)}`)
    .join(" · ");
}
