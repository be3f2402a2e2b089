import { Badge, Group, Progress, Table, Text, UnstyledButton } from "@mantine/core";
import { IconKey } from "@tabler/icons-react";
import type { Schemas } from "@/api/client";
import type { Column } from "@/grid";
import { number, TypeChip } from "@/ui";
import { ColumnDetail } from "./ColumnDetail";
import classes from "./Explore.module.css";
import { Behind } from "./findings";
import { share } from "./share";
import type { Test } from "./tests";

interface Props {
  profile: Schemas["TableProfile"];
  columns: Column[];
  selected: string | undefined;
  onSelect: (column: string) => void;
  onOpen: (test: Test) => void;
}

export function ProfileTab({ profile, columns, selected, onSelect, onOpen }: Props) {
  const all = profile.columns.map((figures) => {
    const column = columns.find(({ name }) => name === figures.name) ?? figures;
    return { figures, behind: new Behind(column, figures) };
  });
  const shown = all.find(({ figures }) => figures.name === selected) ?? all[0];
  return (
    <div className={classes.profile}>
      <div className={classes.columns}>
        <Table stickyHeader highlightOnHover highlightOnHoverColor="var(--sw-sunken)" aria-label="Columns">
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Column</Table.Th>
              <Table.Th>Holds</Table.Th>
              <Table.Th w={150}>Filled</Table.Th>
              <Table.Th ta="right">Distinct</Table.Th>
              <Table.Th w="42%">Findings</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {all.map(({ figures, behind }) => {
              const { name, rows, missing } = figures;
              const gaps = missing ? [{ label: `${number(missing)} missing`, test: behind.value(null) }] : [];
              return (
                <Table.Tr key={name} aria-current={figures === shown?.figures} onClick={() => onSelect(name)}>
                  <Table.Td>
                    <UnstyledButton fz="sm" fw={500} style={{ overflowWrap: "anywhere" }}>
                      {name}
                    </UnstyledButton>
                  </Table.Td>
                  <Table.Td>
                    <TypeChip type={figures.type} />
                  </Table.Td>
                  <Table.Td>
                    <Group gap={8} wrap="nowrap">
                      <Progress value={rows && 100 - (100 * missing) / rows} size={5} w={64} aria-label="Filled" />
                      {share(rows - missing, rows)}
                    </Group>
                  </Table.Td>
                  <Table.Td ta="right">{number(figures.distinct)}</Table.Td>
                  <Table.Td>
                    <Group gap={4}>
                      {profile.keys
                        .filter((key) => key[0] === name)
                        .map(([, other]) => (
                          <Badge key={other ?? ""} leftSection={<IconKey size={11} />}>
                            {other ? `key with ${other}` : "key"}
                          </Badge>
                        ))}
                      {[...gaps, ...behind.findings()].map((finding) => (
                        <Badge
                          key={finding.label}
                          component="button"
                          color={gaps.includes(finding) ? "gray" : "orange"}
                          style={{ cursor: "pointer" }}
                          onClick={(event) => {
                            event.stopPropagation();
                            onOpen(finding.test);
                          }}
                        >
                          {finding.label}
                        </Badge>
                      ))}
                    </Group>
                  </Table.Td>
                </Table.Tr>
              );
            })}
          </Table.Tbody>
        </Table>
        <Text c="dimmed" size="xs" px={20} py="sm">
          Every row was counted. Click a finding, a value, a format or a bar to see its rows.
        </Text>
      </div>
      {shown && <ColumnDetail key={shown.figures.name} {...shown} onOpen={onOpen} />}
    </div>
  );
}
