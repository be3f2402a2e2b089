import { Button, Menu } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { notifyError, saveFile } from "@/ui";

export type Format = "xlsx" | "csv";

interface Props {
  /** Of the file, without its ending. */
  name: string;
  fetchFile: (format: Format) => Promise<{ data?: Blob }>;
  disabled?: boolean;
}

export function DownloadMenu({ name, fetchFile, disabled }: Props) {
  const download = useMutation({
    mutationFn: async (format: Format) => saveFile((await fetchFile(format)).data as Blob, `${name}.${format}`),
    onError: notifyError,
  });
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="default"
          leftSection={<IconDownload size={15} />}
          loading={download.isPending}
          disabled={disabled}
        >
          Download
        </Button>
      </Menu.Target>
      <Menu.Dropdown miw={140}>
        <Menu.Item onClick={() => download.mutate("xlsx")}>Excel</Menu.Item>
        <Menu.Item onClick={() => download.mutate("csv")}>CSV</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
