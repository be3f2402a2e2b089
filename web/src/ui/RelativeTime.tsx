import { useForceUpdate, useInterval } from "@mantine/hooks";

const words = new Intl.RelativeTimeFormat("en");

function relative(time: Date): string {
  const minutes = (time.getTime() - Date.now()) / 60_000;
  const size = Math.abs(minutes);
  if (size < 1) return "just now";
  if (size < 60) return words.format(Math.trunc(minutes), "minute");
  if (size < 1440) return words.format(Math.trunc(minutes / 60), "hour");
  if (size < 14 * 1440) return words.format(Math.trunc(minutes / 1440), "day");
  return time.toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function RelativeTime({ time }: { time: string }) {
  useInterval(useForceUpdate(), 30_000, { autoInvoke: true });
  const date = new Date(time);
  const exact = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
  return (
    <time dateTime={time} title={exact} style={{ whiteSpace: "nowrap" }}>
      {relative(date)}
    </time>
  );
}
