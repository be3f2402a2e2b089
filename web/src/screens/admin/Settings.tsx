import { Button, NumberInput, Stack, Text } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api, refresh, type Schemas } from "@/api/client";
import { Errors, Loaded, notify } from "@/ui";

export function Settings() {
  return <Loaded query={api.useQuery("get", "/api/settings")}>{(saved) => <SettingsForm saved={saved} />}</Loaded>;
}

/** What a watershed does, by example. */
function watershedMeans(watershed: number): string | false {
  const first = watershed < 100 ? new Date().getUTCFullYear() - watershed : watershed;
  const digits = (year: number) => String(year % 100).padStart(2, "0");
  return first >= 1000 && `${digits(first)} means ${first}, and ${digits(first + 99)} means ${first + 99}.`;
}

function SettingsForm({ saved }: { saved: Schemas["Settings-Output"] }) {
  const form = useForm({ initialValues: saved });
  const save = api.useMutation("patch", "/api/settings", {
    onSuccess: async () => {
      await refresh("/api/settings");
      notify("Saved.");
    },
  });
  const field = (name: keyof typeof saved) => ({
    required: true,
    withAsterisk: false,
    min: 0,
    styles: { wrapper: { width: 160 } },
    ...form.getInputProps(name),
  });
  return (
    <form onSubmit={form.onSubmit((body) => save.mutate({ body }))}>
      <Stack gap="lg" maw={620}>
        <Text c="dimmed">These hold in every space, unless a step or a dataset has a setting of its own.</Text>
        <div>
          <NumberInput
            label="Watershed"
            description="The earliest year that two digits can mean: a year such as 1930, or so many years ago."
            allowDecimal={false}
            {...field("watershed")}
          />
          <Text size="xs" c="dimmed" mt={4}>
            {watershedMeans(Number(form.values.watershed))}
          </Text>
        </div>
        <NumberInput
          label="Compression"
          description="For new datasets: from 0 (none) to 19 (smallest and slowest)."
          max={19}
          allowDecimal={false}
          {...field("compression")}
        />
        <NumberInput
          label="E-mail cache age"
          description="For how many days the answer about an e-mail domain is reused."
          max={3650}
          {...field("email_cache_days")}
        />
        <NumberInput
          label="Run history"
          description="For how many days the record of a run is kept, from 35."
          max={36500}
          allowDecimal={false}
          {...field("run_history_days")}
        />
        <Errors error={save.error} />
        <Button type="submit" w="fit-content" loading={save.isPending}>
          Save
        </Button>
      </Stack>
    </form>
  );
}
