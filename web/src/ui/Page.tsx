import { Anchor, Group, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import classes from "./Page.module.css";

interface HeaderProps {
  title: string;
  /** The pages above this one. */
  parents?: { label: string; to: string }[];
  /** Beside the title: a status, or a few figures. */
  detail?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, parents = [], detail, actions }: HeaderProps) {
  useDocumentTitle(`${title} · Siftwell`);
  return (
    <header className={classes.header}>
      {parents.map(({ label, to }) => (
        <Fragment key={to}>
          <Anchor component={Link} to={to} c="dimmed" size="md">
            {label}
          </Anchor>
          <Text c="dimmed" aria-hidden>
            /
          </Text>
        </Fragment>
      ))}
      <Title className={classes.title}>{title}</Title>
      <div className={classes.detail}>{detail}</div>
      <Group gap="xs" wrap="nowrap" ml="auto" flex="none">
        {actions}
      </Group>
    </header>
  );
}

interface PageProps extends HeaderProps {
  /** The content fills the page as a column, without margins, and does its own scrolling. */
  fill?: boolean;
  children?: ReactNode;
}

export function Page({ fill, children, ...header }: PageProps) {
  return (
    <>
      <PageHeader {...header} />
      <div className={fill ? classes.fill : classes.body}>{children}</div>
    </>
  );
}

interface SectionProps {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps) {
  return (
    <section aria-label={title}>
      <Group justify="space-between" align="end" wrap="nowrap" mb="sm">
        <div>
          {title && <Title order={2}>{title}</Title>}
          {description && <Text c="dimmed">{description}</Text>}
        </div>
        <Group gap="xs" wrap="nowrap" flex="none">
          {actions}
        </Group>
      </Group>
      {children}
    </section>
  );
}
