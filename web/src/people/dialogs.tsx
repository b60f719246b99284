import type { Role, Usage, User } from "hebbd";
import { useState } from "preact/hooks";
import { client, identity } from "../app/connection";
import type { Issued } from "../app/tokens";
import { Button } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { Field, Select, TextField } from "../ui/form";
import { plural } from "../ui/format";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { labelOf, unitOf } from "./quotas";

interface Props {
  onIssued(tokens: Issued[]): void;
  onClose(): void;
}

function RoleField({ role, onChange }: { role: Role; onChange(role: Role): void }) {
  return (
    <Field label="Role">
      <Select
        value={role}
        options={["member", "admin"]}
        onChange={(value) => onChange(value as Role)}
      />
    </Field>
  );
}

export function AddUser({ onIssued, onClose }: Props) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("member");
  const add = async () =>
    onIssued([
      { name: name.trim(), ...(await client.call("user.add", { name: name.trim(), role })) },
    ]);
  return (
    <FormDialog title="Add someone" verb="Add" onSubmit={add} onClose={onClose}>
      <div class="fields">
        <TextField label="Name" required autofocus maxLength={100} value={name} onInput={setName} />
        <RoleField role={role} onChange={setRole} />
      </div>
    </FormDialog>
  );
}

export function ManageUser({
  user,
  everyone,
  onIssued,
  onClose,
}: Props & { user: User; everyone: User[] }) {
  const { name } = user;
  const [role, setRole] = useState(user.role);
  const [typed, setTyped] = useState<Partial<Record<keyof Usage, string>>>({});
  const [asking, ask] = useState<"renew" | "revoke" | "remove" | null>(null);

  const save = () => {
    const quotas = Object.entries(typed).map(([item, text]) => [
      item,
      text === "" ? null : Math.round(Number(text) * unitOf(item)),
    ]);
    return client.call("user.set", {
      name,
      role: role === user.role ? undefined : role,
      quotas: Object.fromEntries(quotas),
    });
  };
  const renew = async () => onIssued([{ name, ...(await client.call("user.renew", { name })) }]);

  if (asking === "remove") return <RemoveUser name={name} everyone={everyone} onClose={onClose} />;
  if (asking === "renew") {
    return (
      <FormDialog
        key={asking}
        danger
        title={`Give ${name} a new token?`}
        verb="Renew"
        onSubmit={renew}
        onClose={onClose}
      >
        <p>The old one stops working at once.</p>
      </FormDialog>
    );
  }
  if (asking === "revoke") {
    return (
      <FormDialog
        key={asking}
        danger
        title={`Revoke ${name}'s access?`}
        verb="Revoke"
        onSubmit={() => client.call("user.revoke", { name })}
        onClose={onClose}
      >
        <p>
          Their token and links stop working. Their work stays, and a new token lets them back in.
        </p>
      </FormDialog>
    );
  }
  return (
    <FormDialog title={name} verb="Save" onSubmit={save} onClose={onClose}>
      <div class="fields">
        <RoleField role={role} onChange={setRole} />
        {(Object.keys(user.quotas ?? {}) as (keyof Usage)[]).map((item) => {
          const quota = user.quotas?.[item] ?? null;
          return (
            <TextField
              key={item}
              label={unitOf(item) > 1 ? `${labelOf(item)} in MiB` : labelOf(item)}
              type="number"
              min={0}
              step="any"
              placeholder="the default"
              value={typed[item] ?? (quota === null ? "" : String(quota / unitOf(item)))}
              onInput={(text) => setTyped({ ...typed, [item]: text })}
            />
          );
        })}
      </div>
      <div class="row wrapping">
        <Button onClick={() => ask("renew")}>New token</Button>
        <Button onClick={() => ask("revoke")}>Revoke access</Button>
        <Button onClick={() => ask("remove")}>Remove</Button>
      </div>
    </FormDialog>
  );
}

function RemoveUser({
  name,
  everyone,
  onClose,
}: {
  name: string;
  everyone: User[];
  onClose(): void;
}) {
  const [recipient, setRecipient] = useState(identity().user ?? "");
  const recipients = everyone
    .filter((each) => each.name !== name)
    .map((each) => [each.name, `Give them to ${each.name}`] as const);
  const remove = () =>
    client.call(
      "user.remove",
      recipient ? { name, work: "transfer", to: recipient } : { name, work: "delete" },
    );
  return (
    <FormDialog danger title={`Remove ${name}?`} verb="Remove" onSubmit={remove} onClose={onClose}>
      <Field label="Their sessions, experiments, maps and rules">
        <Select
          value={recipient}
          options={[...recipients, ["", "Delete them all permanently"]]}
          onChange={setRecipient}
        />
      </Field>
      <Consequences name={name} transferred={recipient !== ""} />
    </FormDialog>
  );
}

/** What removing a user does to their work, and to those who could see it. */
function Consequences({ name, transferred }: { name: string; transferred: boolean }) {
  const user = useAsync(() => client.call("user.get", { name, holdings: true }), [name]);
  const { usage, holdings } = user.value ?? {};
  if (!usage || !holdings) return <Pending of={user} />;
  const { sessions, groups, experiments } = usage;
  const work = {
    session: sessions,
    group: groups,
    experiment: experiments,
    map: holdings.maps,
    rule: holdings.rules,
  };
  const owned = Object.entries(work).flatMap(([noun, total]) => (total ? plural(total, noun) : []));
  return (
    <ul class="consequences">
      <li>They have {owned.join(", ") || "no work"}.</li>
      {holdings.shared > 0 && (
        <li>
          Other members {transferred ? "keep" : "lose"} {plural(holdings.shared, "shared item")}.
          Their own forks stay.
        </li>
      )}
      {holdings.links > 0 && <li>This revokes {plural(holdings.links, "link")} to their work.</li>}
      {holdings.links_made > 0 && (
        <li>
          This revokes {plural(holdings.links_made, "link")} that they made to the work of others.
        </li>
      )}
    </ul>
  );
}
