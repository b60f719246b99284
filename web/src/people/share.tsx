import type { ParamsOf } from "hebbd";
import { Link, Share2 } from "lucide";
import { useState } from "preact/hooks";
import { client, linkTo } from "../app/connection";
import { Button } from "../ui/button";
import { CopyableLine } from "../ui/copyable";
import { Dialog } from "../ui/dialog";
import { Check, matches, Problem, Search, toggled } from "../ui/form";
import { usePages } from "../ui/pages";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";

type Subject = ParamsOf<"share.get">;

import { LocalLinkWarning } from "./local-link";

const NAMES_A_PAGE = 8;

export function ShareButton({ subject }: { subject: Subject }) {
  const [sharing, setSharing] = useState(false);
  return (
    <>
      <Button quiet icon={Share2} onClick={() => setSharing(true)}>
        Share
      </Button>
      {sharing && (
        <Dialog title="Share" onClose={() => setSharing(false)}>
          <Sharing subject={subject} />
        </Dialog>
      )}
    </>
  );
}

interface MembersProps {
  names: string[];
  chosen: string[];
  onChange(chosen: string[]): void;
}

function Members({ names, chosen, onChange }: MembersProps) {
  const [query, setQuery] = useState("");
  const { shown, pager } = usePages(
    names.filter((name) => matches(query, [name])),
    NAMES_A_PAGE,
    query,
  );
  return (
    <>
      {names.length > NAMES_A_PAGE && (
        <Search label="Search people" value={query} onInput={setQuery} />
      )}
      {shown.map((name) => (
        <Check
          key={name}
          checked={chosen.includes(name)}
          onChange={() => onChange(toggled(chosen, name))}
        >
          {name}
        </Check>
      ))}
      {pager}
    </>
  );
}

function Sharing({ subject }: { subject: Subject }) {
  const loaded = useAsync(
    () => Promise.all([client.call("share.get", subject), client.call("user.list")]),
    [],
  );
  const [fresh, setFresh] = useState<{ link: string; token: string }>();
  const [error, setError] = useState<unknown>();
  if (!loaded.value) return <Pending of={loaded} />;
  const [{ owner, users, all, links }, everyone] = loaded.value;
  const others = everyone.users.map(({ name }) => name).filter((name) => name !== owner);
  const change = (call: Promise<unknown>) =>
    call.then(() => setError(undefined), setError).finally(loaded.reload);

  return (
    <div class="dialog-body">
      <fieldset class="checklist">
        <legend>Members who can watch and fork it</legend>
        <Check
          checked={all}
          onChange={() => change(client.call("share.set", { ...subject, all: !all }))}
        >
          Everyone on this daemon
        </Check>
        {!all && (
          <Members
            names={others}
            chosen={users}
            onChange={(chosen) => change(client.call("share.set", { ...subject, users: chosen }))}
          />
        )}
      </fieldset>
      {!subject.map && (
        <fieldset class="links">
          <legend>Links that need no account</legend>
          <p class="note">
            Whoever has a link can watch this and nothing else; with an account, they can fork it
            too. It is shown only once.
          </p>
          {fresh && <LocalLinkWarning />}
          {links.map((link) => (
            <div key={link} class="row">
              {link === fresh?.link ? (
                <CopyableLine label="New link" text={linkTo({ token: fresh.token, ...subject })} />
              ) : (
                <span class="spacer">Link {link}</span>
              )}
              <Button onClick={() => change(client.call("share.unlink", { ...subject, link }))}>
                Revoke
              </Button>
            </div>
          ))}
          <Button
            icon={Link}
            onClick={() => change(client.call("share.link", subject).then(setFresh))}
          >
            Make a link
          </Button>
        </fieldset>
      )}
      <Problem error={error} />
    </div>
  );
}
