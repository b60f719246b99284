// Storing and deleting the daemon's maps, with a question before any is replaced or removed.
import { isError, type MapSummary } from "hebbd";
import { Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { client, connections, mayChange } from "../app/connection";
import { ShareButton } from "../people/share";
import { ConfirmButton } from "../ui/confirm-button";
import { FormDialog } from "../ui/dialog";
import { useAsync } from "../ui/use-async";
import { draftedWorlds } from "../worlds/worlds";

/** Another tab or a script may store and delete maps too. */
const REFRESH_MS = 5000;

interface Replacement {
  name: string;
  replace(): Promise<void>;
}

export type StoredMaps = ReturnType<typeof useStoredMaps>;

export function useStoredMaps() {
  const listed = useAsync(
    () => client.call("map.list"),
    [connections.value],
    () => REFRESH_MS,
  );
  const [asked, ask] = useState<Replacement>();

  const put = async (name: string, map: object, onStored: () => void) => {
    const send = async (replace: boolean) => {
      await client.call("map.put", { name, map: { ...map }, replace });
      listed.reload();
      onStored();
    };
    try {
      await send(false);
    } catch (error) {
      const isBuiltIn = listed.value?.maps.some((each) => each.builtin && each.name === name);
      if (!isError(error, "conflict") || isBuiltIn) throw error;
      ask({ name, replace: () => send(true) });
    }
  };
  const question = asked && (
    <FormDialog
      danger
      title={`Replace ${asked.name}?`}
      verb="Replace"
      onSubmit={asked.replace}
      onClose={() => ask(undefined)}
    >
      <p>You have a map of that name already. Sessions keep the map that they began on.</p>
    </FormDialog>
  );
  return { all: listed.value?.maps, reload: listed.reload, put, question };
}

/** Share and Delete, for a map that the user may change. */
export function MapActions({ map, onDeleted }: { map: MapSummary; onDeleted(): void }) {
  const { name } = map;
  if (map.builtin || !mayChange(map)) return null;
  return (
    <>
      <ShareButton subject={{ map: name }} />
      <ConfirmButton
        icon={Trash2}
        label={`Delete ${name}`}
        question={`Delete ${name}?`}
        verb="Delete"
        onConfirm={() => client.call("map.delete", { name }).then(onDeleted)}
      >
        Sessions that use it keep their own copy.
      </ConfirmButton>
    </>
  );
}

/** The stored maps that cannot be drawn on. */
export function OtherMaps({ maps }: { maps: StoredMaps }) {
  const drafted = draftedWorlds();
  const others = maps.all?.filter(({ world, builtin }) => !builtin && !drafted.includes(world));
  if (!others?.length) return null;
  return (
    <section class="group" aria-label="Maps of other worlds">
      <h3>Maps of other worlds</h3>
      {others.map((map) => (
        <div key={map.name} class="row tight">
          <span class="spacer name">
            {map.name} <span class="note">{map.world}</span>
          </span>
          <MapActions map={map} onDeleted={maps.reload} />
        </div>
      ))}
    </section>
  );
}
