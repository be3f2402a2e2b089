import { Code, Stack, List as Steps, Switch, Text } from "@mantine/core";
import { api, refresh } from "@/api/client";
import { useSpace } from "@/app/session";
import { Loaded, notifyError, Section } from "@/ui";

const FEED = "/api/spaces/{space_id}/odata";

function useFeed() {
  return api.useQuery("get", FEED, { params: { path: useSpace().path } });
}

export function OData() {
  const { space, path } = useSpace();
  const publish = api.useMutation("put", FEED, { onSuccess: () => refresh(FEED), onError: notifyError });
  return (
    <Loaded query={useFeed()}>
      {(feed) => (
        <Section description="Excel, Power BI and other programs can read datasets through OData.">
          <Stack maw={720}>
            <Switch
              label={`Publish the space ${space.name}`}
              description="Everybody with a role here, consumers too, can then read all rows of the datasets that are published in their own settings."
              checked={feed.published}
              onChange={({ target }) => publish.mutate({ params: { path }, body: { published: target.checked } })}
            />
            <Text fw={500}>To read them</Text>
            <Steps type="ordered" size="sm" spacing={4} mt={-8}>
              <Steps.Item>Make an API key on your account's page.</Steps.Item>
              <Steps.Item>In Excel or Power BI, choose Get Data, then OData Feed.</Steps.Item>
              <Steps.Item>
                Enter <Code>{location.origin + feed.path}</Code>
              </Steps.Item>
              <Steps.Item>Choose Basic, and give your user name with the key as the password.</Steps.Item>
            </Steps>
          </Stack>
        </Section>
      )}
    </Loaded>
  );
}

/** Where a dataset is, or would be, published. */
export function FeedHint({ dataset }: { dataset: string }) {
  const feed = useFeed().data;
  if (!feed) return null;
  return feed.published
    ? `Everybody with a role in this space can then read it at ${location.origin}${feed.path}/${feed.names[dataset]}`
    : "This takes effect once the space's administrator turns on BI tools.";
}
