import { Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";

interface Props {
  icon: Icon;
  title: string;
  /** What would be here, and how it gets here. */
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Picture, title, children, action }: Props) {
  return (
    <Stack align="center" gap={6} py={48} px="md" mx="auto" maw={460} ta="center">
      <ThemeIcon variant="light" size={44} radius="xl" mb={6}>
        <Picture size={22} />
      </ThemeIcon>
      <Title order={2}>{title}</Title>
      <Text c="dimmed">{children}</Text>
      {action && (
        <Group gap="xs" mt="xs">
          {action}
        </Group>
      )}
    </Stack>
  );
}
