import { Avatar, Menu, Text, UnstyledButton, useMantineColorScheme } from "@mantine/core";
import { IconCheck, IconSelector } from "@tabler/icons-react";
import { Link } from "react-router";
import { capitalised, notifyError } from "@/ui";
import classes from "./Frame.module.css";
import logo from "./logo.svg?no-inline";
import { signOut, useSession, useSpace } from "./session";

const tick = <IconCheck size={14} />;

export function SpaceMenu() {
  const { space } = useSpace();
  const spaces = useSession().data?.spaces ?? [];
  return (
    <Menu position="bottom-start" width={240}>
      <Menu.Target>
        <UnstyledButton className={`${classes.entry} ${classes.space}`} aria-label="Switch space">
          <img src={logo} alt="" width={26} height={26} />
          <span className={classes.label}>
            <Text fw={600} lh={1.25} truncate c="var(--mantine-color-text)">
              {space.name}
            </Text>
            <Text size="xs" c="dimmed" lh={1.25} truncate>
              {space.environment} environment
            </Text>
          </span>
          <IconSelector size={15} className={classes.hint} />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown mah="80vh" style={{ overflowY: "auto" }}>
        {[...new Set(spaces.map(({ environment }) => environment))].map((environment) => (
          <div key={environment}>
            <Menu.Label>Spaces in {environment}</Menu.Label>
            {spaces
              .filter((one) => one.environment === environment)
              .map(({ id, name }) => (
                <Menu.Item key={id} component={Link} to={`/spaces/${id}`} rightSection={id === space.id && tick}>
                  {name}
                </Menu.Item>
              ))}
          </div>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

const SCHEMES = { light: "Light", dark: "Dark", auto: "As the system" } as const;

export function UserMenu() {
  const { space, link } = useSpace();
  const user = useSession().data?.user;
  const name = user?.full_name || user?.name;
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <Menu position="top-start" width={220}>
      <Menu.Target>
        <UnstyledButton className={classes.entry} aria-label="Your account">
          <Avatar name={name} size={22} mx={-2} color="brand" />
          <span className={classes.label}>{name}</span>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{capitalised(space.role)} in this space</Menu.Label>
        <Menu.Item component={Link} to={link("account")}>
          Password and API keys
        </Menu.Item>
        <Menu.Divider />
        {(["light", "dark", "auto"] as const).map((scheme) => (
          <Menu.Item key={scheme} onClick={() => setColorScheme(scheme)} rightSection={scheme === colorScheme && tick}>
            {SCHEMES[scheme]}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item onClick={() => signOut().catch(notifyError)}>Sign out</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
