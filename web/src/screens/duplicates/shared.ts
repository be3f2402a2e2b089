import { useMutation } from "@tanstack/react-query";
import { client, refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";
import { notifyError } from "@/ui";

export type Store = Schemas["DuplicateStoreInfo"];
export type Stored = Schemas["StoredRecord"];
export type Verdict = { left: Named; right: Named; same: boolean | null };
type Named = { source: string; id: string };

export const STORES = "/api/spaces/{space_id}/duplicates";

export function useStoreParams({ name }: { name: string }) {
  return { path: { ...useSpace().path, name } };
}

export function storePage(name: string): string {
  return `duplicates/${encodeURIComponent(name)}`;
}

export function named({ source, id }: Named): Named {
  return { source, id };
}

export function label({ source, id }: Named): string {
  return source ? `${source}:${id}` : id;
}

/** Never 0% or 100% for what is not certain. */
export function percent(probability: number): string {
  if (probability > 0.99) return probability > 0.999 ? "over 99.9%" : `${(probability * 100).toFixed(1)}%`;
  return probability < 0.01 ? "under 1%" : `${Math.round(probability * 100)}%`;
}

export function signed(bits: number): string {
  return `${bits < 0 ? "−" : "+"}${Math.abs(bits).toFixed(1)}`;
}

/** Decisions reach the server in the order in which they were made, while the reviewer goes on. */
export function useDeciding(store: Store, onFailure?: (verdict: Verdict) => void) {
  const params = useStoreParams(store);
  return useMutation({
    mutationKey: [STORES],
    scope: { id: STORES },
    mutationFn: (body: Verdict) => client.PUT(`${STORES}/{name}/decisions`, { params, body }),
    onSuccess: () => void refresh(STORES),
    onError(error, verdict) {
      notifyError(error);
      onFailure?.(verdict);
    },
  });
}
