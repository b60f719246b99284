// New sign-in links. The daemon cannot give them again, so the page keeps them until the admin
// says.
import { Download } from "lucide";
import { identity, linkTo, signIn } from "../app/connection";
import { type Issued, issued } from "../app/tokens";
import { Button } from "../ui/button";
import { CopyableLine } from "../ui/copyable";
import { spreadsheetOf } from "../ui/csv";
import { Dialog } from "../ui/dialog";
import { download } from "../ui/files";
import { plural } from "../ui/format";
import { usePages } from "../ui/pages";
import { LocalLinkWarning } from "./local-link";

const LINKS_A_PAGE = 50;

/**
 * Adds to the links that are waiting. A new token replaces a person's old one; no token does not.
 */
export function keepIssued(fresh: Issued[]): void {
  const waiting = new Map(issued.value.map((each) => [each.name, each]));
  for (const { name, email, token } of fresh) {
    const old = waiting.get(name);
    waiting.set(name, { name, email: email ?? old?.email, token: token ?? old?.token ?? null });
  }
  issued.value = [...waiting.values()];
  const own = fresh.find(({ name }) => name === identity().user)?.token;
  if (own) signIn(own); // the token that this tab had has just stopped working
}

function saveTable(): void {
  const rows = issued.value.map(({ name, email, token }) => [
    name,
    email ?? "",
    token ? linkTo({ token }) : "",
  ]);
  download("hebbd-links.csv", spreadsheetOf([["name", "email", "link"], ...rows]));
}

export function WaitingLinks({ onShow }: { onShow(): void }) {
  const waiting = issued.value.filter(({ token }) => token).length;
  if (waiting === 0) return null;
  return (
    <p class="banner waiting">
      This tab holds {plural(waiting, "new sign-in link")}.
      <Button onClick={onShow}>Show the links</Button>
    </p>
  );
}

export function SignInLinks({ onClose }: { onClose(): void }) {
  const { shown, pager } = usePages(issued.value, LINKS_A_PAGE);
  const forget = () => {
    issued.value = [];
    onClose();
  };
  return (
    <Dialog title="Sign-in links" onClose={onClose}>
      <div class="dialog-body">
        <p>
          Give each person their own link. The daemon keeps no copy. This tab keeps them until you
          close it, sign out, or choose to forget them.
        </p>
        <LocalLinkWarning />
        {shown.map(({ name, token }) => (
          <div key={name} class="field">
            <span>{name}</span>
            {token ? (
              <CopyableLine label={`Link for ${name}`} text={linkTo({ token })} />
            ) : (
              <p class="note">Had an account already, and keeps its token.</p>
            )}
          </div>
        ))}
        {pager}
      </div>
      <footer>
        <Button once onClick={forget}>
          Forget the links
        </Button>
        <Button primary icon={Download} onClick={saveTable}>
          Download as CSV
        </Button>
      </footer>
    </Dialog>
  );
}
