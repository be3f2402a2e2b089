import { Button, Center, SegmentedControl, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconHistory, IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client } from "@/api/client";
import { useSession, useSpace } from "@/app/session";
import { capitalised, describe, EmptyState, List, Loaded, Section } from "@/ui";

const PAGE = 100;

export function Audit() {
  const { path } = useSpace();
  const ofServer = useSession().data?.user?.administrator;
  const [scope, setScope] = useState(ofServer ? "Whole server" : "This space");
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed, 250);
  const log = useInfiniteQuery({
    queryKey: ["get", "/api/audit", path, scope, search],
    initialPageParam: undefined as number | undefined,
    queryFn: async ({ pageParam: before }) => {
      const query = { search, before, limit: PAGE };
      const { data } = await (scope === "This space"
        ? client.GET("/api/spaces/{space_id}/audit", { params: { path, query } })
        : client.GET("/api/audit", { params: { query } }));
      return data ?? [];
    },
    getNextPageParam: (entries) => entries[PAGE - 1]?.id,
    placeholderData: keepPreviousData,
  });
  return (
    <Section
      description="Who did what, newest first. Nothing in it can be changed."
      actions={
        <>
          {ofServer && <SegmentedControl data={["Whole server", "This space"]} value={scope} onChange={setScope} />}
          <TextInput
            aria-label="Search the log"
            placeholder="Person, action or name"
            w={220}
            leftSection={<IconSearch size={14} />}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </>
      }
    >
      <Loaded query={log}>
        {({ pages }) => (
          <List
            rows={pages.flat()}
            name={({ id }) => id}
            empty={<EmptyState icon={IconHistory} title="Nothing matches" />}
            columns={[
              {
                title: "When",
                width: 190,
                cell: ({ time }) =>
                  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
              },
              {
                title: "Who",
                width: 130,
                cell: ({ user }) =>
                  user ?? (
                    <Text c="dimmed" title="The command line, the server itself, or someone not signed in">
                      —
                    </Text>
                  ),
              },
              { title: "What", width: 190, cell: ({ kind }) => capitalised(kind).replace("Api ", "API ") },
              { title: "Subject", width: 170, cell: ({ subject }) => subject },
              { title: "Space", width: 150, cell: ({ space }) => space },
              { title: "Details", cell: ({ details }) => <Text c="dimmed">{describe(details)}</Text> },
            ]}
          />
        )}
      </Loaded>
      {log.hasNextPage && (
        <Center mt="md">
          <Button variant="default" loading={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
            Show earlier entries
          </Button>
        </Center>
      )}
    </Section>
  );
}
