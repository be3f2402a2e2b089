import { Button, type ButtonProps, Group, Kbd, Stack, Text, Title } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client, type Schemas } from "@/api/client";
import { Errors } from "@/ui";
import { SideBySide } from "./SideBySide";
import { label, named, percent, STORES, type Store, type Stored, useStoreParams, type Verdict } from "./shared";

const LOOKS: Record<string, string> = { moved: "somebody who has moved" };

/** A key that is held down, or pressed in a dialog, decides nothing. */
function deliberately(action: () => void) {
  return (event: KeyboardEvent) => event.repeat || (event.target as HTMLElement).closest("[role=dialog]") || action();
}

export function KeyButton({ hotkey, onPress, ...button }: { hotkey: string; onPress: () => void } & ButtonProps) {
  useHotkeys(button.disabled ? [] : [[hotkey, deliberately(onPress)]]);
  return (
    <Button
      variant="default"
      onClick={onPress}
      aria-keyshortcuts={hotkey}
      rightSection={
        <Kbd size="xs" aria-hidden>
          {hotkey}
        </Kbd>
      }
      {...button}
    />
  );
}

interface Props {
  store: Store;
  records: Stored[];
  /** What is known of the first two records, which are then picked. */
  given?: Schemas["Case"];
  onDecide: (verdict: Verdict) => void;
  /** Further buttons. */
  children?: ReactNode;
}

/** Records side by side, of which two are picked and said to be the same or not. */
export function Comparison({ store, records, given, onDecide, children }: Props) {
  const [picked, setPicked] = useState(records.length > 1 ? [0, 1] : []);
  const pick = (place: number) =>
    setPicked(picked.includes(place) ? picked.filter((one) => one !== place) : [...picked, place].slice(-2));
  useHotkeys(records.slice(0, 9).map((_, place) => [String(place + 1), deliberately(() => pick(place))]));

  const [left, right] = picked.map((place) => records[place]);
  const pair = left && right && { left: named(left), right: named(right) };
  const atHand = picked.every((place) => place < 2) ? given : undefined;
  const params = useStoreParams(store);
  // Not under its path, since no decision changes the evidence.
  const asked = useQuery({
    queryKey: ["comparison", params, pair],
    enabled: Boolean(pair && !atHand),
    queryFn: async () => pair && (await client.POST(`${STORES}/{name}/comparisons`, { params, body: pair })).data,
  });
  const found = pair && (atHand ?? asked.data);
  const decide = (same: boolean) => pair && onDecide({ ...pair, same });

  return (
    <Stack gap="sm">
      <Group justify="space-between" align="start" wrap="nowrap">
        <div aria-live="polite">
          <Title order={2}>
            {pair ? `Are ${label(pair.left)} and ${label(pair.right)} the same?` : "Pick two records to compare"}
          </Title>
          <Text c="dimmed" mih="1lh">
            {pair && (left.cluster_id === right.cluster_id ? "They are in one cluster." : "They are kept apart.")}
            {found && ` By themselves, a match is ${percent(found.probability)} probable.`}
            {found && found.looks_like !== "same" && ` They look like ${LOOKS[found.looks_like] ?? found.looks_like}.`}
          </Text>
        </div>
        <Group gap="xs" flex="none">
          <KeyButton hotkey="S" variant="light" color="green" disabled={!pair} onPress={() => decide(true)}>
            Same
          </KeyButton>
          <KeyButton hotkey="N" variant="light" color="red" disabled={!pair} onPress={() => decide(false)}>
            Not the same
          </KeyButton>
          {children}
        </Group>
      </Group>
      <Errors error={asked.error} />
      <SideBySide store={store} records={records} picked={picked} onPick={pick} evidence={found?.evidence} />
    </Stack>
  );
}
