import classes from "./Grid.module.css";

const MARKS: Record<string, string> = { "\n": "↵", "\r": "↵", "\t": "→" };
const LONGEST = 500;

function marked(space: string) {
  return space && <span className={classes.space}>{[...space].map((one) => MARKS[one] ?? "·").join("")}</span>;
}

/** A value on one line, in which what the eye would miss is shown: that it is missing, empty or padded. */
export function Value({ value }: { value: string | null }) {
  if (!value) return <span className={classes.absent}>{value === null ? "missing" : "empty text"}</span>;
  if (value.length > LONGEST) return <Value value={`${value.slice(0, LONGEST - 1)}…`} />;
  const start = value.length - value.trimStart().length;
  const end = Math.max(start, value.trimEnd().length);
  return (
    <span className={classes.value}>
      {marked(value.slice(0, start))}
      {value.slice(start, end).replaceAll(/\r\n|[\r\n]/g, " ↵ ")}
      {marked(value.slice(end))}
    </span>
  );
}

/** Whether the text alone says it all. */
export function isPlain(value: string | null): boolean {
  return !!value && value.length <= LONGEST && !/^\s|\s$|[\r\n]/.test(value);
}
