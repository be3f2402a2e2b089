import type { Schemas } from "./client";

export const ENGINES: { value: NonNullable<Schemas["QueueInfo"]["engine"]>; label: string }[] = [
  { value: "duckdb", label: "DuckDB" },
  { value: "spark", label: "Spark" },
];
