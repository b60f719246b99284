import type { MapSummary, Params } from "hebbd";
import { worlds } from "../app/catalogue";
import { client } from "../app/connection";
import { Field, Select } from "../ui/form";
import { useAsync } from "../ui/use-async";

export function WorldField({ world, onChange }: { world: string; onChange(world: string): void }) {
  return (
    <Field label="World">
      <Select value={world} options={worlds().map(({ name }) => name)} onChange={onChange} />
    </Field>
  );
}

export function useMaps(world: string): MapSummary[] {
  const all = useAsync(() => client.call("map.list"), []).value?.maps ?? [];
  return all.filter((each) => each.world === world);
}

interface MapFieldProps {
  maps: MapSummary[];
  /** Left out, the first. */
  map?: string;
  onChange(map: string): void;
}

export function MapField({ maps, map, onChange }: MapFieldProps) {
  const names = maps.map(({ name }) => name);
  return (
    <Field label="Map">
      <Select value={map ?? names[0] ?? ""} options={names} onChange={onChange} />
    </Field>
  );
}

/** The values that a map asks for, which stand in for the parameters' defaults. */
export async function mapParams(name?: string): Promise<Params> {
  return (
    (name && ((await client.call("map.get", { name })).map as { params?: Params }).params) || {}
  );
}
