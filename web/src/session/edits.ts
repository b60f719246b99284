import type { Params } from "hebbd";
import { controllerInfo } from "../app/catalogue";
import { useKept } from "../app/visits";
import type { Playback } from "../playback/playback";
import { keptBy } from "./param-form";

export interface Changes {
  controller: string;
  params: Params;
}

/** What has been edited under Parameters and not yet applied. Any fork of the session takes it. */
export function useEdits({ details, controller: current }: Playback) {
  const { session, world, controller: own } = details.peek();
  const none: Changes = { controller: own, params: {} };
  const [typed, edit] = useKept(`edits of ${session}`, none);
  const { controller } = typed;
  const info = controller === own ? current : controllerInfo(world, controller);
  const params = keptBy(info.params, typed.params);
  return {
    info,
    changes: { controller, params },
    total: Object.keys(params).length + Number(controller !== own),
    edit: (changes: Partial<Changes>) => edit({ ...typed, ...changes }),
    clear: () => edit(none),
  };
}
