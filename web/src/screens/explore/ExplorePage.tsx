import { useSearchParams } from "react-router";
import { NotFound } from "@/app/failures";
import { useSpace } from "@/app/session";
import { Explorer } from "./Explorer";
import { ViewReader } from "./ViewReader";

export function ExplorePage() {
  const [search] = useSearchParams();
  const { may } = useSpace();
  const kind = search.has("view") ? "view" : "dataset";
  const name = search.get(kind);
  if (!name) return <NotFound />;
  if (may("designer")) return <Explorer key={`${kind} ${name}`} origin={{ kind, name }} />;
  return kind === "view" ? <ViewReader key={name} name={name} /> : <NotFound />;
}
