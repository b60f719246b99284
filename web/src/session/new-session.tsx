import type { Params } from "hebbd";
import { useState } from "preact/hooks";
import { controllerInfo, controllersOf, worlds } from "../app/catalogue";
import { go } from "../app/route";
import { FormDialog } from "../ui/dialog";
import { Field, Problem, Select } from "../ui/form";
import { useAsync } from "../ui/use-async";
import { useControllers, useRuleNames } from "./controllers";
import { launch } from "./launch";
import { MapField, mapParams, useMaps, WorldField } from "./map-choice";
import { useNameAndSeed } from "./name-and-seed";
import { keptBy, ParamForm } from "./param-form";

interface Choice {
  world: string;
  controller?: string;
  map?: string;
}

export function NewSession({ onClose }: { onClose(): void }) {
  const [choice, setChoice] = useState<Choice>({ world: worlds()[0]?.name ?? "" });
  const [draft, setDraft] = useState<Params>({});
  const { name, seed, fields } = useNameAndSeed();
  const [error, setError] = useState<unknown>();
  const base = useAsync(() => mapParams(choice.map), [choice.map]).value;
  // No built-in network can drive the robot that a map brings with it.
  const usual = base?.robot ? "client" : controllerInfo(choice.world).name;
  const chosen = choice.controller ?? usual;
  const described = useControllers(choice.world, [chosen], choice.map);
  const [controller] = described.value;
  const params = controller ? keptBy(controller.params, draft) : draft;
  const rules = useRuleNames();
  const maps = useMaps(choice.world);

  const create = async () =>
    go({ session: await launch({ ...choice, controller: chosen, params, name, seed }) });
  const chooseWorld = (world: string) => {
    setChoice({ world });
    setDraft({});
  };

  return (
    <FormDialog
      title="New session"
      verb="Create"
      onSubmit={create}
      onError={setError}
      onClose={onClose}
    >
      <div class="fields">
        <WorldField world={choice.world} onChange={chooseWorld} />
        <Field label="Controller">
          <Select
            value={chosen}
            options={[...controllersOf(choice.world).map((each) => each.name), ...rules]}
            onChange={(value) => setChoice({ ...choice, controller: value })}
          />
        </Field>
        <MapField maps={maps} map={choice.map} onChange={(map) => setChoice({ ...choice, map })} />
      </div>
      <p class="note">{controller?.summary}</p>
      <Problem error={described.error} />
      <div class="fields">{fields}</div>
      <details>
        <summary>Parameters</summary>
        <ParamForm
          params={controller?.params ?? []}
          base={base}
          changes={params}
          error={error}
          onChange={setDraft}
        />
      </details>
    </FormDialog>
  );
}
