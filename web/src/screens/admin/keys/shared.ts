import { refresh, type Schemas } from "@/api/client";
import { useSpace } from "@/app/session";

export type Key = Schemas["Key"];

export const KEY = "/api/spaces/{space_id}/keys/{key_id}";
export const KINDS: Record<Key["kind"], string> = {
  password: "Password",
  key_pair: "OpenPGP key pair",
  public_key: "OpenPGP public key",
};

export function useKeyParams(key_id: number) {
  return { path: { ...useSpace().path, key_id } };
}

export function refreshKeys() {
  return refresh("/api/spaces/{space_id}/keys");
}
