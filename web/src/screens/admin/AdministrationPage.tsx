import { useParams } from "react-router";
import { NotFound } from "@/app/failures";
import { useSession, useSpace } from "@/app/session";
import { TabbedPage } from "@/ui";
import { Audit } from "./Audit";
import { Erasure } from "./Erasure";
import { Groups } from "./Groups";
import { Members } from "./Members";
import { OData } from "./OData";
import { Settings } from "./Settings";
import { Spaces } from "./Spaces";
import { Users } from "./Users";

const TABS = [
  { value: "members", title: "Members", Panel: Members, ofSpace: true },
  { value: "odata", title: "BI tools", Panel: OData, ofSpace: true },
  { value: "users", title: "Users", Panel: Users },
  { value: "groups", title: "Groups", Panel: Groups },
  { value: "spaces", title: "Spaces", Panel: Spaces },
  { value: "settings", title: "Settings", Panel: Settings },
  { value: "erasure", title: "Erasure", Panel: Erasure, ofSpace: true },
  { value: "audit", title: "Audit log", Panel: Audit, ofSpace: true },
];

export function AdministrationPage() {
  const { link, may } = useSpace();
  const { tab = "members" } = useParams();
  const ofServer = useSession().data?.user?.administrator;
  const tabs = TABS.filter(({ ofSpace }) => ofServer || (ofSpace && may("administrator")));
  if (!tabs.some(({ value }) => value === tab)) return <NotFound />;
  return <TabbedPage title="Administration" base={link("administration")} tabs={tabs} />;
}
