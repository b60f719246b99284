import { useState } from "preact/hooks";
import { go } from "../app/route";
import { isFoundBy, listSessions } from "../overview/list";
import { stateOf, titleOf } from "../session/names";
import { Badge } from "../ui/badge";
import { FormDialog } from "../ui/dialog";
import { Check, Search, toggled } from "../ui/form";
import { count } from "../ui/format";
import { usePages } from "../ui/pages";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";

const SESSIONS_A_PAGE = 50;

interface PickerProps {
  chosen: string[];
  most: number;
  onClose(): void;
}

export function Picker({ chosen: before, most, onClose }: PickerProps) {
  const sessions = useAsync(listSessions, []);
  const [chosen, setChosen] = useState(before);
  const [query, setQuery] = useState("");
  const found = (sessions.value ?? []).filter((each) => isFoundBy(query, each));
  const { shown, pager } = usePages(found, SESSIONS_A_PAGE, query);
  return (
    <FormDialog
      title="Choose up to four sessions"
      verb="Compare"
      onSubmit={() => go({ compare: chosen.join() })}
      onClose={onClose}
    >
      <Search label="Search sessions" value={query} onInput={setQuery} />
      {!sessions.value && <Pending of={sessions} />}
      <div class="checklist">
        {shown.map((each) => (
          <Check
            key={each.session}
            checked={chosen.includes(each.session)}
            disabled={chosen.length >= most && !chosen.includes(each.session)}
            onChange={() => setChosen(toggled(chosen, each.session))}
          >
            <span>{titleOf(each)}</span>
            <span class="note">tick {count(each.tick)}</span>
            <Badge state={stateOf(each)} />
          </Check>
        ))}
      </div>
      {sessions.value && found.length === 0 && <p class="note">No session was found.</p>}
      {pager}
    </FormDialog>
  );
}
