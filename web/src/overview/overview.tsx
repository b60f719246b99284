import type { SessionSummary } from "hebbd";
import { Grid3x3, Plus, SearchX, Shapes, Upload } from "lucide";
import { useMemo, useState } from "preact/hooks";
import { client, connections } from "../app/connection";
import { remembered } from "../app/preferences";
import { go } from "../app/route";
import { useKept } from "../app/visits";
import { stateOf } from "../session/names";
import { NewSession } from "../session/new-session";
import { Button, FileButton } from "../ui/button";
import { textOf } from "../ui/files";
import { Search, Select } from "../ui/form";
import { count } from "../ui/format";
import { Empty, Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { Grid } from "./grid";
import { isFoundBy, listSessions } from "./list";
import { Welcome } from "./welcome";

const dense = remembered("dense", false);

/** Cards follow their own sessions, so the list is read again only to find new ones. */
const refreshMs = (sessions: SessionSummary[]) => 2000 + 2 * sessions.length;

async function openRecording(file: File): Promise<void> {
  const recording = await textOf(file)
    .then(JSON.parse)
    .catch(() => Promise.reject(new Error(`${file.name} is not a recording: it is not JSON.`)));
  go({ session: (await client.create({ recording: recording?.recording ?? recording })).id });
}

export function Overview() {
  const sessions = useAsync(listSessions, [connections.value], refreshMs);
  const [creating, setCreating] = useState(false);
  useTitle("Sessions");
  if (!sessions.value) return <Pending of={sessions} />;
  const any = sessions.value.length > 0;
  return (
    <div class="page">
      <Welcome brief={any} />
      <div class="page-heading">
        <h2>Sessions</h2>
        <FileButton icon={Upload} onFile={openRecording}>
          Open a recording
        </FileButton>
        <Button primary={any} icon={Plus} onClick={() => setCreating(true)}>
          New session
        </Button>
      </div>
      {any ? (
        <Sessions all={sessions.value} />
      ) : (
        <Empty icon={Shapes} title="No sessions yet">
          <p>Start one above. Any that a script makes will appear here too, live.</p>
        </Empty>
      )}
      {creating && <NewSession onClose={() => setCreating(false)} />}
    </div>
  );
}

function Sessions({ all }: { all: SessionSummary[] }) {
  const [query, setQuery] = useKept("query", "");
  const [state, setState] = useKept("state", "");
  const [owner, setOwner] = useKept("owner", "");
  const found = useMemo(
    () =>
      all.filter(
        (each) =>
          (!state || stateOf(each) === state) &&
          (!owner || each.owner === owner) &&
          isFoundBy(query, each),
      ),
    [all, query, state, owner],
  );
  const choices = (any: string, values: string[]) => [
    ["", any] as const,
    ...[...new Set(values)].filter(Boolean).sort(),
  ];
  return (
    <>
      <div class="filters">
        <Search label="Search sessions" value={query} onInput={setQuery} />
        <Select
          label="State"
          value={state}
          options={choices("Any state", [state, ...all.map(stateOf)])}
          onChange={setState}
        />
        <Select
          label="Owner"
          value={owner}
          options={choices("Any owner", [owner, ...all.map((each) => each.owner)])}
          onChange={setOwner}
        />
        <span class="note" role="status">
          {found.length < all.length
            ? `${count(found.length)} of ${count(all.length)}`
            : `${count(all.length)} in all`}
        </span>
        <Button
          quiet
          icon={Grid3x3}
          label="Small thumbnails"
          pressed={dense.value}
          onClick={() => {
            dense.value = !dense.value;
          }}
        />
      </div>
      {found.length > 0 ? (
        <Grid sessions={found} dense={dense.value} />
      ) : (
        <Empty icon={SearchX} title="No session matches" />
      )}
    </>
  );
}
