import { Button } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { IconUpload } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { EmptyState } from "@/ui";
import { LoadPage } from "./LoadPage";

/** Lets a page take files, by a button or dropped anywhere. While there are some, it shows `page` instead. */
export function useFileLoading(dataset?: string) {
  const [files, setFiles] = useState<File[]>([]);
  const input = useRef<HTMLInputElement>(null);
  const choose = () => input.current?.click();
  return {
    choose,
    page: files.length > 0 && <LoadPage files={files} dataset={dataset} onClose={() => setFiles([])} />,
    button: (label: string, variant?: string) => (
      <>
        <Button variant={variant} leftSection={<IconUpload size={15} />} onClick={choose}>
          {label}
        </Button>
        <input
          ref={input}
          type="file"
          multiple
          hidden
          aria-label="Files to load"
          onChange={(event) => setFiles([...(event.target.files ?? [])])}
        />
        <Dropzone.FullScreen onDrop={setFiles}>
          <EmptyState icon={IconUpload} title={dataset ? `Drop to load into ${dataset}` : "Drop to load"}>
            You will see a preview first.
          </EmptyState>
        </Dropzone.FullScreen>
      </>
    ),
  };
}
