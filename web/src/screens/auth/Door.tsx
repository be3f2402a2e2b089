import { Center, Paper, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import logo from "@/app/logo.svg?no-inline";

/** The frame of the pages that come before signing in. */
export function Door({ title, lead, children }: { title: string; lead?: ReactNode; children?: ReactNode }) {
  useDocumentTitle(title);
  return (
    <Center component="main" mih="100dvh" bg="var(--sw-sunken)" p="md">
      <Paper bd="1px solid var(--sw-line)" radius="lg" p={32} w={400} mb="8vh">
        <Stack gap={6} mb={children ? "lg" : 0}>
          <img src={logo} alt="" width={36} height={36} />
          <Title mt="xs">{title}</Title>
          {lead && <Text c="dimmed">{lead}</Text>}
        </Stack>
        {children}
      </Paper>
    </Center>
  );
}
