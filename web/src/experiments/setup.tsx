import type { ExperimentSpec, Params, Schedule } from "hebbd";
import { controllersOf } from "../app/catalogue";
import { count, mapName, paramsText, paramText } from "../ui/format";

/** The parameters that differ from the default of one of these controllers. */
function changed(spec: ExperimentSpec, controllers: unknown[], params: Params = {}): Params {
  // A rule begins from the same defaults of the world as a client does.
  const hasRule = controllers.some((controller) => typeof controller === "object");
  const known = controllersOf(spec.world)
    .filter(({ name, takes_actions }) => controllers.includes(name) || (hasRule && takes_actions))
    .flatMap((controller) => controller.params);
  const differs = ([name, value]: [string, unknown]) =>
    known.some((param) => param.name === name && param.default !== value);
  return Object.fromEntries(Object.entries(params).filter(differs));
}

/** A sentence for each entry of the schedule. A value that an axis replaces is not shown. */
function changesOf({ schedule = [], axes = {} }: ExperimentSpec): string[] {
  return (schedule as Schedule).map(({ tick, params = {}, pose }, index) => {
    const isSwept = (name: string) => `schedule.${index}.${name}` in axes;
    const when = isSwept("tick") ? "At a tick that is swept" : `At tick ${count(tick)}`;
    const what = Object.entries(params).map(([name, value]) =>
      isSwept(name) ? `${name}, which is swept` : paramText(name, value),
    );
    if (pose) what.push("a new pose");
    return `${when}: ${what.join(", ")}.`;
  });
}

/**
 * What an experiment ran on. Its resolved spec has every parameter, so the unusual ones go first.
 */
export function Setup({ spec }: { spec: ExperimentSpec }) {
  const { variants = [], params = {} } = spec;
  const fixed = paramsText(
    changed(
      spec,
      variants.map(({ controller }) => controller),
      params,
    ),
  );
  const own = variants.flatMap(({ name, controller, params }) => {
    const text = paramsText(changed(spec, [controller], params));
    return text ? [`${name} has ${text}.`] : [];
  });
  const changes = changesOf(spec);
  return (
    <details class="setup note">
      <summary>
        In the {spec.world}, on {mapName(spec.map)}, with {fixed || "the default parameters"}.{" "}
        {[...own, ...changes].join(" ")}
      </summary>
      <p>Every fixed parameter: {paramsText(params)}.</p>
    </details>
  );
}
