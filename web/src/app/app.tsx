import { Keyboard, LogOut, Moon, Sun } from "lucide";
import type { ComponentChildren } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { Button } from "../ui/button";
import { messageOf, Notices } from "../ui/notices";
import { ShortcutList, useShortcuts } from "../ui/shortcuts";
import { Failure, Loading } from "../ui/states";
import {
  baseUrl,
  disconnect,
  identity,
  isGuest,
  refusal,
  server,
  signOut,
  status,
} from "./connection";
import { href, route } from "./route";
import { SignIn } from "./sign-in";
import { theme, toggleTheme } from "./theme";
import { linkedViews, viewAt } from "./views";
import { restoreScroll } from "./visits";

export function App() {
  const embedded = route.value.has("embed");
  return (
    <div class={`app ${theme.value} ${embedded ? "embedded" : ""}`}>
      {!embedded && <Header />}
      <div role="status">
        {status.value === "reconnecting" && server.value && (
          <p class="banner">
            <span class="spinner" /> The daemon is not answering, so this view may be out of date,
            and nothing can be changed. Reconnecting…
          </p>
        )}
      </div>
      <main>
        <Content />
      </main>
      <Notices />
    </div>
  );
}

function Content() {
  if (status.value === "closed") return <SignIn />;
  if (!server.value) {
    const lost = status.value === "reconnecting";
    const cause = refusal.value ? messageOf(refusal.value) : `No answer from ${baseUrl}.`;
    return <Loading>{lost ? `${cause} Trying again…` : "Connecting…"}</Loading>;
  }
  const place = route.value;
  const { component: View } = viewAt(place);
  return (
    <Guard key={place}>
      <View key={identity().role} place={place} />
    </Guard>
  );
}

function Guard({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary((cause) => console.error(cause));
  useLayoutEffect(restoreScroll, []);
  return error ? <Failure error={error} retry={retry} /> : children;
}

function Account() {
  if (isGuest()) return <Button onClick={disconnect}>Sign in</Button>;
  return (
    <>
      <span class="note who">{identity().user}</span>
      <Button quiet icon={LogOut} label="Sign out" onClick={signOut} />
    </>
  );
}

function Header() {
  const [helping, setHelping] = useState(false);
  useShortcuts([{ keys: ["?"], does: "Show these keys", run: () => setHelping(true) }]);
  const { key: shown, under: current = shown } = viewAt(route.value);
  const dark = theme.value === "dark";
  return (
    <header class="masthead">
      <a class="brand" href={href({ sessions: "" })}>
        <img src="icon.svg" alt="" width="24" height="24" />
        <span>hebbd</span>
      </a>
      <nav aria-label="Views">
        {server.value &&
          linkedViews().map(({ key, label }) => (
            <a
              key={key}
              href={href({ [key]: "" })}
              aria-current={key === current ? "page" : undefined}
            >
              {label}
            </a>
          ))}
      </nav>
      <Button
        quiet
        class="wide-only"
        icon={Keyboard}
        label="Keys"
        onClick={() => setHelping(true)}
      />
      <Button
        quiet
        icon={dark ? Sun : Moon}
        label={dark ? "Light theme" : "Dark theme"}
        onClick={toggleTheme}
      />
      {server.value && <Account />}
      {helping && <ShortcutList onClose={() => setHelping(false)} />}
    </header>
  );
}
