// Every view of the page. The first whose key is in the address is shown.
import type { ComponentType } from "preact";
import { Compare } from "../compare/compare";
import { Overview } from "../overview/overview";
import { SessionView } from "../session/session";
import { Start } from "../session/start";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { isAdmin, isGuest } from "./connection";

export interface ViewProps {
  place: URLSearchParams;
}

interface View {
  key: string;
  /** Its link in the header, if it has one. */
  label?: string;
  /** The view whose link is marked while this one is shown. */
  under?: string;
  /** Whether this user gets that link; by default, all but guests do. */
  offered?(): boolean;
  component: ComponentType<ViewProps>;
}

function lazy(load: () => Promise<ComponentType<ViewProps>>): ComponentType<ViewProps> {
  return (props) => {
    const loaded = useAsync(load, []);
    return loaded.value ? <loaded.value {...props} /> : <Pending of={loaded} />;
  };
}

const home: View = { key: "sessions", label: "Sessions", component: Overview };

const views: View[] = [
  home,
  { key: "session", under: "sessions", component: SessionView },
  { key: "start", component: Start },
  { key: "compare", label: "Compare", component: Compare },
  {
    key: "rules",
    label: "Rules",
    component: lazy(async () => (await import("../rules/rules")).Rules),
  },
  {
    key: "experiments",
    label: "Experiments",
    component: lazy(async () => (await import("../experiments/experiments")).Experiments),
  },
  {
    key: "experiment",
    under: "experiments",
    component: lazy(async () => (await import("../experiments/experiment")).Experiment),
  },
  {
    key: "editor",
    label: "Map editor",
    component: lazy(async () => (await import("../editor/editor")).Editor),
  },
  {
    key: "people",
    label: "People",
    offered: isAdmin,
    component: lazy(async () => (await import("../people/people")).People),
  },
];

export const linkedViews = () =>
  views.filter(({ label, offered }) => label && (offered?.() ?? !isGuest()));

export const viewAt = (place: URLSearchParams) => views.find(({ key }) => place.has(key)) ?? home;
