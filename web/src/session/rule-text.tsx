import type { RuleInfo } from "hebbd";
import { Download, PenLine } from "lucide";
import { isGuest } from "../app/connection";
import { go } from "../app/route";
import type { Playback } from "../playback/playback";
import { Button } from "../ui/button";
import { CopyableCode } from "../ui/copyable";
import { downloadPython } from "../ui/files";

/** The text of the rule that drives a session. */
export function RuleText({ playback, rule }: { playback: Playback; rule: RuleInfo }) {
  const { source, original } = rule;
  const edit = () =>
    go({ rules: "", robot: playback.session.id, tick: playback.past.peek()?.tick });
  return (
    <div class="rule-text">
      <div class="row">
        {!isGuest() && (
          <Button icon={PenLine} onClick={edit}>
            Edit this rule
          </Button>
        )}
        <Button
          icon={Download}
          onClick={() => downloadPython(playback.controller.name, original ?? source)}
        >
          Download
        </Button>
      </div>
      <CopyableCode code={original ?? source} />
      {original && (
        <details>
          <summary>The text that the daemon compiled from it</summary>
          <CopyableCode code={source} />
        </details>
      )}
    </div>
  );
}
