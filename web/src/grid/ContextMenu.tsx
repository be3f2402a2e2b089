import { Menu, Portal } from "@mantine/core";
import type { ReactNode } from "react";

export interface Opened {
  left: number;
  top: number;
  items: ReactNode;
}

export function ContextMenu({ left, top, items, onClose }: Opened & { onClose: () => void }) {
  return (
    <Portal>
      <Menu opened onClose={onClose} position="bottom-start" offset={2} key={`${left} ${top}`}>
        <Menu.Target>
          <div style={{ position: "fixed", left, top }} />
        </Menu.Target>
        <Menu.Dropdown miw={200} maw={380} style={{ overflowWrap: "anywhere" }}>
          {items}
        </Menu.Dropdown>
      </Menu>
    </Portal>
  );
}
