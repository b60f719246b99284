// Every view of the page. The first whose key is in the address is shown.
import type { ComponentType } from "preact";
import { Compare } from "../compare/compare";
import { Overview } from "../overview/overview";
import { SessionView } from "../session/session";
import { Start } from "../session/start";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";

export interface ViewProps {
  place: URLSearchParams;
}

interface View {
  key: string;
  /** Its link in the header, if it has one. */
  label?: string;
  component: ComponentType<ViewProps>;
}

function lazy(load: () => Promise<ComponentType<ViewProps>>): ComponentType<ViewProps> {
  return (props) => {
    const loaded = useAsync(load, []);
    return loaded.value ? <loaded.value {...props} /> : <Pending of={loaded} />;
  };
}

const home: View = { key: "sessions", label: "Sessions", component: Overview };

export const views: View[] = [
  home,
  { key: "session", component: SessionView },
  { key: "start", component: Start },
  { key: "compare", label: "Compare", component: Compare },
  {
    key: "editor",
    label: "Map editor",
    component: lazy(async () => (await import("../editor/editor")).Editor),
  },
];

export const viewAt = (place: URLSearchParams) => views.find(({ key }) => place.has(key)) ?? home;
