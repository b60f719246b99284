// The admin's view: who has an account, and what each is using.
import type { Usage, User } from "hebbd";
import { Upload, UserPlus } from "lucide";
import { useState } from "preact/hooks";
import { client, connections } from "../app/connection";
import type { Issued } from "../app/tokens";
import { useKept } from "../app/visits";
import { Button, FileButton } from "../ui/button";
import { matches, Search } from "../ui/form";
import { figure } from "../ui/format";
import { usePages } from "../ui/pages";
import { Pending } from "../ui/states";
import { ROWS_A_PAGE, Table } from "../ui/table";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { classListIn, ImportClass } from "./class-list";
import { AddUser, ManageUser } from "./dialogs";
import { amount, labelOf } from "./quotas";
import { keepIssued, SignInLinks, WaitingLinks } from "./sign-in-links";

const REFRESH_MS = 3000;
const COLUMNS = [
  "sessions",
  "running",
  "experiments",
  "connections",
  "memory_bytes",
  "disk_bytes",
] as const;

export function People() {
  const listed = useAsync(
    () => client.call("user.list"),
    [connections.value],
    ({ users }) => REFRESH_MS + users.length,
  );
  const [query, setQuery] = useKept("query", "");
  const [adding, setAdding] = useState(false);
  const [list, setList] = useState<string>();
  const [managed, manage] = useState<User>();
  const [showingLinks, showLinks] = useKept("links", false);
  useTitle("People");
  const users = listed.value?.users ?? [];
  const { shown, pager } = usePages(
    users.filter(({ name, role }) => matches(query, [name, role])),
    ROWS_A_PAGE,
    query,
    "people",
  );
  if (!listed.value) return <Pending of={listed} />;

  const issue = (tokens: Issued[]) => {
    keepIssued(tokens);
    showLinks(true);
    listed.reload();
  };
  const stopManaging = () => {
    manage(undefined);
    listed.reload();
  };

  return (
    <div class="page">
      <div class="page-heading">
        <h1>People</h1>
        <FileButton icon={Upload} onFile={(file) => classListIn(file).then(setList)}>
          Import a class list
        </FileButton>
        <Button primary icon={UserPlus} onClick={() => setAdding(true)}>
          Add someone
        </Button>
      </div>
      <WaitingLinks onShow={() => showLinks(true)} />
      <div class="filters">
        <Search label="Search people" value={query} onInput={setQuery} />
      </div>
      <Table
        actions
        label="People"
        headings={["Name", "Role", ...COLUMNS.map((item) => labelOf(item)), "CPU time", "Account"]}
      >
        {shown.map((user) => (
          <tr key={user.name}>
            <th scope="row">{user.name}</th>
            <td>{user.revoked ? "revoked" : user.role}</td>
            {COLUMNS.map((item) => (
              <UsageCell key={item} user={user} item={item} />
            ))}
            <td>{figure(Number((user.cpu_seconds ?? 0).toFixed(1)))} s</td>
            <td>
              <Button label={`Manage ${user.name}`} onClick={() => manage(user)}>
                Manage
              </Button>
            </td>
          </tr>
        ))}
      </Table>
      {pager}
      {adding && <AddUser onIssued={issue} onClose={() => setAdding(false)} />}
      {list !== undefined && (
        <ImportClass list={list} onIssued={issue} onClose={() => setList(undefined)} />
      )}
      {managed && (
        <ManageUser user={managed} everyone={users} onIssued={issue} onClose={stopManaging} />
      )}
      {showingLinks && <SignInLinks onClose={() => showLinks(false)} />}
    </div>
  );
}

function UsageCell({ user, item }: { user: User; item: keyof Usage }) {
  const [used, quota] = [user.usage?.[item] ?? 0, user.quotas?.[item] ?? null];
  return (
    <td>
      {amount(item, used)}
      {quota !== null && (
        <>
          <span class="note"> of {amount(item, quota)}</span>
          <progress aria-label={labelOf(item)} max={quota} value={used} />
        </>
      )}
    </td>
  );
}
