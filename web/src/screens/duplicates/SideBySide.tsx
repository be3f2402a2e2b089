import { diff } from "@codemirror/merge";
import { Badge, Group, Kbd, Text, UnstyledButton } from "@mantine/core";
import { Fragment } from "react";
import type { Schemas } from "@/api/client";
import classes from "./SideBySide.module.css";
import { label, type Store, type Stored, signed } from "./shared";

const LONGEST = 500;
const CLUSTER_COLORS = ["blue", "grape", "teal", "orange", "pink"];

/** In lower case, wherever that keeps the letters in their places. */
function caseless(text: string): string {
  return text.toLowerCase().length === text.length ? text.toLowerCase() : text;
}

/** The stretches of a text that the other lacks. If they share little, that is all of it. */
function differing(text: string, other: string): [number, number][] {
  const stretches = diff(caseless(other), caseless(text)).map(({ fromB, toB }): [number, number] => [fromB, toB]);
  const shared = text.length - stretches.reduce((sum, [from, to]) => sum + to - from, 0);
  const scattered = stretches.length > 2 + text.length / 8;
  return scattered || shared < Math.min(text.length, other.length) / 2 ? [[0, text.length]] : stretches;
}

function Marked({ value, other }: { value?: string | null; other?: string | null }) {
  if (!value) return <span className={classes.gap}>–</span>;
  const text = value.slice(0, LONGEST);
  const stretches = other ? differing(text, other.slice(0, LONGEST)) : [];
  return (
    <>
      {stretches.map(([from, to], index) => (
        <Fragment key={from}>
          {text.slice(stretches[index - 1]?.[1], from)}
          {to > from && <mark>{text.slice(from, to)}</mark>}
        </Fragment>
      ))}
      {text.slice(stretches.at(-1)?.[1])}
      {value.length > LONGEST && "…"}
    </>
  );
}

function Weights({ evidence }: { evidence: Schemas["Evidence"][] }) {
  return evidence
    .filter(({ level }) => level !== "missing")
    .map(({ element, level, bits }) => (
      <Group key={element} justify="space-between" wrap="nowrap" gap="xs">
        <Text c="dimmed">{evidence.length > 1 ? `${element.replaceAll("_", " ")}: ${level}` : level}</Text>
        <Text c={Math.abs(bits) < 1 ? "dimmed" : bits > 0 ? "green" : "red"} flex="none">
          {signed(bits)}
        </Text>
      </Group>
    ));
}

interface Props {
  store: Store;
  records: Stored[];
  /** Up to two places in `records`. Each is marked where it differs from the other, and the rest against the first. */
  picked: number[];
  onPick: (place: number) => void;
  evidence?: Schemas["Evidence"][];
}

export function SideBySide({ store, records, picked, onPick, evidence = [] }: Props) {
  const clusters = [...new Set(records.map((record) => record.cluster_id))];
  const [first = 0, second = first] = picked;
  const compared = (name: string) => store.compared_columns.includes(name);
  // Two spellings of one phone number are no difference.
  const agrees = (name: string) => {
    const own = evidence.filter(({ columns }) => columns.includes(name)).map(({ level }) => level);
    return own.includes("exact") && own.every((level) => level === "exact" || level === "missing");
  };
  const against = (name: string, place: number) =>
    compared(name) && !(picked.includes(place) && agrees(name)) ? records[place === first ? second : first] : undefined;
  const fields = [...store.columns.entries()]
    .filter(([at]) => records.some(({ values }) => values[at]))
    .sort(([, one], [, other]) => Number(compared(other)) - Number(compared(one)));
  return (
    <div className={classes.frame}>
      <table className={classes.table} aria-label="Records side by side">
        <thead>
          <tr>
            <th className={classes.field} aria-label="Column" />
            <th className={classes.evidence}>
              <Text c="dimmed" title="Each bit doubles the odds that the two are the same.">
                Evidence in bits
              </Text>
            </th>
            {records.map((record, place) => (
              <th key={label(record)} data-picked={picked.includes(place)}>
                <UnstyledButton w="100%" aria-pressed={picked.includes(place)} onClick={() => onPick(place)}>
                  <Group gap="xs" wrap="nowrap">
                    {place < 9 && <Kbd size="xs">{place + 1}</Kbd>}
                    <Text fw={600} truncate maw={200}>
                      {label(record)}
                    </Text>
                    <Badge
                      miw="max-content"
                      color={CLUSTER_COLORS[clusters.indexOf(record.cluster_id) % CLUSTER_COLORS.length]}
                      title={`Match level: ${record.match_level}`}
                    >
                      Cluster {record.cluster_id}
                    </Badge>
                  </Group>
                </UnstyledButton>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {fields.map(([at, name]) => (
            <tr key={name}>
              <th scope="row" className={classes.field}>
                {name}
              </th>
              <td className={classes.evidence} data-quiet>
                {compared(name) ? (
                  <Weights evidence={evidence.filter(({ columns }) => columns[0] === name)} />
                ) : (
                  "not compared"
                )}
              </td>
              {records.map((record, place) => (
                <td key={label(record)} data-quiet={!compared(name) || (picked.length > 1 && !picked.includes(place))}>
                  <Marked value={record.values[at]} other={against(name, place)?.values[at]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
