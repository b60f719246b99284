// What a view shows when it has nothing to show.
import { CircleAlert, type IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Button, Icon } from "./button";
import { messageOf } from "./notices";
import type { Async } from "./use-async";

export function Loading({ children = "Loading…" }: { children?: ComponentChildren }) {
  return (
    <div class="state" role="status">
      <span class="spinner" />
      <p>{children}</p>
    </div>
  );
}

interface EmptyProps {
  icon: IconNode;
  title: string;
  children?: ComponentChildren;
}

export function Empty({ icon, title, children }: EmptyProps) {
  return (
    <div class="state">
      <Icon of={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?(): unknown }) {
  return (
    <Empty icon={CircleAlert} title="This cannot be shown">
      <p role="alert">{messageOf(error)}</p>
      <div class="row">
        {retry && <Button onClick={retry}>Try again</Button>}
        <a class="button" href="#sessions">
          All sessions
        </a>
      </div>
    </Empty>
  );
}

export function Pending({ of }: { of: Async<unknown> }) {
  return of.error ? <Failure error={of.error} retry={of.reload} /> : <Loading />;
}
