import type { Params } from "hebbd";
import { client } from "../app/connection";
import { Field, Select } from "../ui/form";
import { useAsync } from "../ui/use-async";

interface MapFieldProps {
  world: string;
  /** Left out, the world's first. */
  map?: string;
  onChange(map: string): void;
}

export function MapField({ world, map, onChange }: MapFieldProps) {
  const maps = useAsync(() => client.call("map.list"), []).value?.maps ?? [];
  const names = maps.filter((each) => each.world === world).map(({ name }) => name);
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
