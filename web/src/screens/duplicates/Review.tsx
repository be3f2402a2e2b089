import { Anchor, Group, Stack, Text } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { useIsMutating, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { client, type Schemas } from "@/api/client";
import { counted, EmptyState, Errors, Loading } from "@/ui";
import { Comparison, KeyButton } from "./Comparison";
import { label, STORES, type Store, useDeciding, useStoreParams, type Verdict } from "./shared";

type Case = Schemas["Case"];
type Made = { at: number; verdict: Verdict };

const AT_ONCE = 20;
const MOST = 1000;

function keyOf({ records }: Case): string {
  return JSON.stringify(records.slice(0, 2).map(label));
}

/** The list only ever grows at its end, so that a key never decides a pair that has just replaced another. */
function useCases(store: Store, at: number, decided: number) {
  const params = useStoreParams(store);
  const [cases, setCases] = useState<Case[]>([]);
  const saving = useIsMutating({ mutationKey: [STORES] });
  const more = useQuery({
    queryKey: ["doubtful clusters", params, cases.length, decided],
    enabled: at >= cases.length && !saving,
    gcTime: 0,
    async queryFn() {
      const query = { limit: Math.min(cases.length - decided + AT_ONCE, MOST) };
      const { data = [] } = await client.GET(`${STORES}/{name}/clusters`, { params: { ...params, query } });
      const seen = new Set(cases.map(keyOf));
      return data.filter((one) => !seen.has(keyOf(one)));
    },
  });
  useEffect(() => {
    if (more.data?.length) setCases((was) => [...was, ...more.data]);
  }, [more.data]);
  useEffect(() => {
    if (!saving) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [saving]);
  return { cases, saving, ended: more.data?.length === 0, error: more.error };
}

export function Review({ store }: { store: Store }) {
  const [at, setAt] = useState(0);
  const [made, setMade] = useState<Made[]>([]);
  const { cases, saving, ended, error } = useCases(store, at, new Set(made.map((one) => one.at)).size);
  const { mutate } = useDeciding(store, (failed) => setMade((was) => was.filter(({ verdict }) => verdict !== failed)));
  const [current, last] = [cases[at], made.at(-1)];
  const here = made.findLast((one) => one.at === at);

  function decide(verdict: Verdict) {
    mutate(verdict);
    setMade([...made.filter((one) => one.at !== at), { at, verdict }]);
    setAt(at + 1);
  }

  function undo() {
    if (!last) return;
    mutate({ ...last.verdict, same: null });
    setMade(made.slice(0, -1));
    setAt(last.at);
  }

  const buttons = (
    <>
      <KeyButton hotkey="K" disabled={at === 0} onPress={() => setAt(at - 1)}>
        Back
      </KeyButton>
      <KeyButton hotkey="J" disabled={!current} onPress={() => setAt(at + 1)}>
        Skip
      </KeyButton>
      <KeyButton hotkey="U" disabled={!last} onPress={undo}>
        Undo
      </KeyButton>
    </>
  );
  const said = (here ?? last)?.verdict;
  return (
    <Stack gap="sm">
      {current ? (
        <Comparison key={at} store={store} records={current.records} given={current} onDecide={decide}>
          {buttons}
        </Comparison>
      ) : ended ? (
        <EmptyState icon={IconCircleCheck} title="Nothing more is in doubt" action={at > 0 && buttons}>
          Decisions hold through later loads. To join or part any other records, search for them.
        </EmptyState>
      ) : error ? (
        <Errors error={error} />
      ) : (
        <Loading />
      )}
      <Group justify="space-between">
        <Text c="dimmed" role="status">
          {said &&
            `You said that ${label(said.left)} and ${label(said.right)} are ${said.same ? "" : "not "}the same. `}
          {said && (saving ? "Saving…" : "Saved.")}
        </Text>
        {current?.more_records ? (
          <Anchor component={Link} to={`?tab=search&cluster=${current.records[0]?.cluster_id}`}>
            {counted(current.more_records, "more record")} in these clusters
          </Anchor>
        ) : (
          current && <Text c="dimmed">Most doubtful first. Press a record's number to pick another pair.</Text>
        )}
      </Group>
    </Stack>
  );
}
