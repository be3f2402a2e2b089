import type { Schemas } from "@/api/client";
import { ApiError } from "@/api/errors";

/** With XMLHttpRequest, since `fetch` does not tell how much has been sent. */
export function send(space: number, file: File, signal?: AbortSignal, onProgress?: (bytes: number) => void) {
  return new Promise<Schemas["Uploaded"]>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/spaces/${space}/uploads?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress?.(loaded);
    request.onloadend = () => {
      if (request.status === 201) resolve(request.response);
      else reject(ApiError.of(request.status, request.response));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
