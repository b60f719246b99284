import { useComputed } from "@preact/signals";
import { FileJson, Image, Table } from "lucide";
import { linkTo } from "../app/connection";
import type { Camera } from "../canvas/camera";
import { useThrottled } from "../playback/pacing";
import type { Playback } from "../playback/playback";
import { Button } from "../ui/button";
import { CopyableCode, CopyableLine } from "../ui/copyable";
import { count } from "../ui/format";
import { Loading } from "../ui/states";
import { Tabs } from "../ui/tabs";
import { useAsync } from "../ui/use-async";
import { recordingFileOf, savePicture, saveRecording, saveTraces } from "./downloads";
import { curlOf, pythonOf, recipeOf } from "./snippets";

const OFFERS = [
  {
    name: "Recording",
    icon: FileJson,
    save: saveRecording,
    note: "A file from which any hebbd makes exactly the same session.",
  },
  {
    name: "Picture",
    icon: Image,
    save: savePicture,
    note: "The world as you see it now, as a PNG.",
  },
  {
    name: "Traces",
    icon: Table,
    save: saveTraces,
    note: "The pose and each single value, tick by tick, as CSV.",
  },
];

export function TakeAway({ playback, camera }: { playback: Playback; camera: Camera }) {
  return (
    <div class="take-away">
      <h2>A link to this tick</h2>
      <Link playback={playback} />
      <p class="note">It holds no token, so whoever opens it signs in with their own.</p>
      <h2>Files, up to this tick</h2>
      {OFFERS.map(({ name, icon, save, note }) => (
        <div key={name} class="offer">
          <Button icon={icon} onClick={() => save(playback, camera)}>
            {name}
          </Button>
          <p class="note">{note}</p>
        </div>
      ))}
      <h2>Code that makes this session</h2>
      <Snippets playback={playback} />
    </div>
  );
}

function Link({ playback: { session, reading } }: { playback: Playback }) {
  return (
    <CopyableLine label="Link" text={linkTo({ session: session.id, tick: reading.value.tick })} />
  );
}

function Snippets({ playback }: { playback: Playback }) {
  // While it runs, the code stays at the tick where this was opened, so that it can be selected.
  const resting = useComputed(() =>
    playback.running.value && !playback.past.value ? null : playback.shown.value.hash,
  );
  const moment = useThrottled(resting, 1000).value;
  const recipe = useAsync(() => recipeOf(playback, recordingFileOf(playback)), [moment]).value;
  if (!recipe) return <Loading />;
  return (
    <>
      <Tabs
        label="Language"
        tabs={{
          Python: <CopyableCode code={pythonOf(recipe)} />,
          curl: <CopyableCode code={curlOf(recipe)} />,
        }}
      />
      <p class="note">
        {"spec" in recipe
          ? `Checked: it gives the same hash at tick ${count(recipe.ticks)}.`
          : "This code needs the session's recording, so save that first."}
      </p>
    </>
  );
}
