import { Button, Group, Paper, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { duration, fileSize, List, number, Prose, Section } from "@/ui";
import { ScoreName, scoreColumns } from "../quality/scores";

type Props = { run: Schemas["Run"] };

export function Outputs({ run }: Props) {
  const { space } = useSpace();
  if (!run.outputs?.length) return null;
  return (
    <Section title="Outputs">
      <List
        rows={run.outputs}
        name={(output) => output.number}
        columns={[
          { title: "Name", cell: ({ name }) => <Text fw={500}>{name}</Text> },
          { title: "Step", cell: ({ step }) => step },
          { title: "Rows", width: 110, align: "right", cell: ({ rows }) => number(rows) },
          { title: "Size", width: 110, align: "right", cell: ({ bytes }) => (bytes === null ? "–" : fileSize(bytes)) },
          {
            title: "",
            width: 130,
            align: "right",
            cell: (output) =>
              output.bytes !== null && (
                <Button
                  component="a"
                  href={`/api/spaces/${space.id}/runs/${run.id}/outputs/${output.number}`}
                  download
                  size="compact-xs"
                  variant="light"
                  leftSection={<IconDownload size={14} />}
                  aria-label={`Download ${output.name}`}
                >
                  Download
                </Button>
              ),
          },
        ]}
      />
    </Section>
  );
}

export function Rules({ run: { groups = [], rules = [] } }: Props) {
  if (!groups.length) return null;
  const rows = groups.flatMap((one) => [
    one,
    ...rules.filter(({ step, group }) => step === one.step && group === one.group),
  ]);
  return (
    <Section title="Rules">
      <List
        rows={rows}
        name={({ step, group, rule }) => JSON.stringify([step, group, rule])}
        columns={[
          { title: "Group and rule", cell: (score) => <ScoreName {...score} /> },
          ...scoreColumns((score: Schemas["Score"]) => score),
        ]}
      />
    </Section>
  );
}

export function Steps({ run: { trace = [], step_seconds = {}, shared_seconds, notes = [] } }: Props) {
  if (!trace.length) return null;
  const figures = (counts: Record<string, number>) =>
    Object.entries(counts).map(([name, rows]) => (name === "rows" ? number(rows) : `${number(rows)} ${name}`));
  const shared =
    shared_seconds == null
      ? undefined
      : `Most work is done for all steps at once, which took ${duration(shared_seconds)}. A step's own time comes on top of that.`;
  return (
    <Section title="Steps" description={shared}>
      <List
        rows={trace}
        name={({ step }) => step}
        columns={[
          { title: "Step", cell: ({ step }) => <Text fw={500}>{step}</Text> },
          {
            title: "Rows in",
            width: 110,
            align: "right",
            cell: ({ rows_in, fates }) => ("read" in fates ? "" : number(rows_in)),
          },
          {
            title: "Rows out",
            width: 230,
            align: "right",
            // A step's rows are at its first two ports, or a comparison's at four. Any others repeat them, or sum them up.
            cell: ({ ports }) => (
              <span title={figures(ports).join("\n")}>
                {figures(ports)
                  .slice(0, ports.rejected === 0 ? 1 : "unchanged" in ports ? 4 : 2)
                  .join(", ")}
              </span>
            ),
          },
          {
            title: "What happened",
            width: "40%",
            // Rows that feed several steps, or none, only balance the account.
            cell: ({ step, fates: { copied: _copied, unused: _unused, ...fates } }) => (
              <>
                <Text c="dimmed">{figures(fates).join(", ")}</Text>
                {notes.map(
                  (note, index) =>
                    note.step === step && (
                      <Text key={index}>
                        <Prose>{note.text}</Prose>
                      </Text>
                    ),
                )}
              </>
            ),
          },
          {
            title: "Own time",
            width: 100,
            align: "right",
            cell: ({ step }) => (step in step_seconds ? duration(step_seconds[step] ?? 0) : "–"),
          },
        ]}
      />
    </Section>
  );
}

export function Log({ run: { log } }: Props) {
  return (
    <Section title="Log">
      <Paper
        role="log"
        bg="var(--sw-sunken)"
        bd="1px solid var(--sw-line)"
        p="sm"
        ff="monospace"
        fz="xs"
        mah={400}
        style={{ overflow: "auto" }}
      >
        {log.map(({ time, step, text }, index) => (
          <Group key={index} gap="sm" align="start" wrap="nowrap">
            <Text inherit c="dimmed" flex="none">
              {new Date(time).toLocaleTimeString("en-GB")}
            </Text>
            <Text inherit style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
              {step && <b>{step}: </b>}
              {text}
            </Text>
          </Group>
        ))}
        {!log.length && (
          <Text inherit c="dimmed">
            Nothing has been logged.
          </Text>
        )}
      </Paper>
    </Section>
  );
}
