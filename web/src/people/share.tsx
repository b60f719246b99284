import type { ParamsOf, Sharing as Shares } from "hebbd";
import { Link, Share2 } from "lucide";
import { useRef, useState } from "preact/hooks";
import { client, linkTo } from "../app/connection";
import { Button } from "../ui/button";
import { CopyableLine } from "../ui/copyable";
import { Dialog } from "../ui/dialog";
import { Check, matches, Problem, Search, toggled } from "../ui/form";
import { dateAndTime } from "../ui/format";
import { messageOf, notify } from "../ui/notices";
import { usePages } from "../ui/pages";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { LocalLinkWarning } from "./local-link";

type Subject = ParamsOf<"share.get">;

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
  onChange(name: string, shared: boolean): void;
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
          onChange={() => onChange(name, !chosen.includes(name))}
        >
          {name}
        </Check>
      ))}
      {pager}
    </>
  );
}

/** Who can see it, in words. */
function audienceOf({ owner, users, all, links, group }: Shares): string {
  const people = all ? ["everyone on this daemon"] : [...new Set([owner, ...users]), "the admins"];
  if (group) people.push("anyone who can see its group");
  if (links.length > 0) people.push("anyone with a link");
  return new Intl.ListFormat("en").format(people);
}

/** The daemon's own account of the shares, as it gave it after the last change. */
function useShares(subject: Subject) {
  const loaded = useAsync(() => client.call("share.get", subject), []);
  const [latest, setLatest] = useState<Shares>();
  const [error, setError] = useState<unknown>();
  /** What the user has checked, until the daemon has answered for all of it. */
  const [pending, setPending] = useState<Partial<Shares>>({});
  const unanswered = useRef(0);

  const change = async (call: Promise<Shares>, expected: Partial<Shares> = {}) => {
    unanswered.current++;
    setError(undefined);
    setPending((before) => ({ ...before, ...expected }));
    await call.then(setLatest, (cause) => {
      setError(cause);
      notify(messageOf(cause), true); // the dialog may have been closed by now
    });
    if (--unanswered.current === 0) setPending({});
  };
  return { loaded, shares: latest ?? loaded.value, pending, error, change };
}

function Sharing({ subject }: { subject: Subject }) {
  const { loaded, shares, pending, error, change } = useShares(subject);
  const everyone = useAsync(() => client.call("user.list"), []);
  const [fresh, setFresh] = useState<{ link: string; token: string }>();
  if (!shares) return <Pending of={loaded} />;
  if (!everyone.value) return <Pending of={everyone} />;
  const { owner, users, all, link_details: links } = { ...shares, ...pending };
  const others = everyone.value.users.map(({ name }) => name).filter((name) => name !== owner);
  // Each call names one person, so that neither a slow link nor another tab can undo a change.
  const share = (name: string, shared: boolean) =>
    change(client.call("share.set", { ...subject, [shared ? "add" : "remove"]: [name] }), {
      users: toggled(users, name),
    });
  const makeLink = async () => {
    setFresh(await client.call("share.link", subject));
    return client.call("share.get", subject);
  };

  return (
    <div class="dialog-body">
      <p class="audience" role="status">
        It can be seen by {audienceOf(shares)}.
      </p>
      <fieldset class="checklist">
        <legend>Members who can {subject.map || subject.rule ? "use" : "watch and fork"} it</legend>
        <Check
          checked={all}
          onChange={() =>
            change(client.call("share.set", { ...subject, all: !all }), { all: !all })
          }
        >
          Everyone on this daemon
        </Check>
        {!all && <Members names={others} chosen={users} onChange={share} />}
      </fieldset>
      {!subject.map && !subject.rule && (
        <fieldset class="links">
          <legend>Links that need no account</legend>
          <p class="note">
            Whoever has a link can watch this and nothing else; with an account, they can fork it
            too. It is shown only once.
          </p>
          {fresh && <LocalLinkWarning />}
          {links.map(({ link, maker, created }) => (
            <div key={link} class="row">
              {link === fresh?.link ? (
                <CopyableLine label="New link" text={linkTo({ token: fresh.token, ...subject })} />
              ) : (
                <span class="spacer">
                  Made by {maker}
                  {created !== null && `, ${dateAndTime(1000 * created)}`}{" "}
                  <span class="note">{link}</span>
                </span>
              )}
              <Button
                once
                onClick={() => change(client.call("share.unlink", { ...subject, link }))}
              >
                Revoke
              </Button>
            </div>
          ))}
          <Button once icon={Link} onClick={() => change(makeLink())}>
            Make a link
          </Button>
        </fieldset>
      )}
      <Problem error={error} />
    </div>
  );
}
