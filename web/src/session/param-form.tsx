// A form for any parameters that `server.info` describes.
import { type ControllerInfo, isError, type ParamInfo, type Params } from "hebbd";
import { Undo2 } from "lucide";
import { useId, useState } from "preact/hooks";
import { Button } from "../ui/button";
import { matches, Search, Select } from "../ui/form";

export type Value = Params[string];

const SOURCES: Record<ParamInfo["source"], string> = {
  paper: "The paper gives this value.",
  assumed: "The paper does not give this value, so we assumed it.",
  fitted: "This value was tuned until the paper's results appeared.",
  changed: "This differs from what the paper says.",
};

interface ParamFormProps {
  params: ParamInfo[];
  /** The values before any change; by default, each parameter's own. */
  base?: Params;
  changes: Params;
  /** Marks those that a live session cannot change. */
  live?: boolean;
  /** The last refusal, whose parameter is marked. */
  error?: unknown;
  onChange(changes: Params): void;
}

export function ParamForm({ params, base, changes, live, error, onChange }: ParamFormProps) {
  const [query, setQuery] = useState("");
  const shown = params.filter(({ name, meaning, source }) =>
    matches(query, [name, meaning, source]),
  );
  return (
    <div class="params">
      <Search label="Search parameters" value={query} onInput={setQuery} />
      {shown.length === 0 && <p class="note">No parameter matches that.</p>}
      {shown.map((param) => {
        const before = baseValue(param, base);
        const { [param.name]: changed, ...others } = changes;
        return (
          <ParamRow
            key={param.name}
            param={param}
            value={changed === undefined ? before : changed}
            fixed={Boolean(live && !param.live)}
            refused={isError(error) && error.data.field?.split(".").pop() === param.name}
            onChange={(value) =>
              onChange(value === before ? others : { ...others, [param.name]: value })
            }
            onUndo={changed === undefined ? undefined : () => onChange(others)}
          />
        );
      })}
    </div>
  );
}

/** A rule's own parameters are the ones that its user looks for. */
export function ownFirst({ params, rule }: ControllerInfo): ParamInfo[] {
  const isOwn = ({ name }: ParamInfo) => rule?.params.includes(name);
  return [...params.filter(isOwn), ...params.filter((param) => !isOwn(param))];
}

export const baseValue = (param: ParamInfo, base: Params = {}) =>
  param.name in base ? (base[param.name] as Value) : param.default;

/** The changes that are also parameters of another controller. */
export function keptBy(params: ParamInfo[], changes: Params): Params {
  return Object.fromEntries(
    Object.entries(changes).filter(([name]) => params.some((param) => param.name === name)),
  );
}

interface InputProps {
  param: ParamInfo;
  value: Value;
  onChange(value: Value): void;
}

interface ParamRowProps extends InputProps {
  fixed: boolean;
  refused: boolean;
  onUndo?(): void;
}

function ParamRow({ param, fixed, refused, onUndo, ...input }: ParamRowProps) {
  const id = useId();
  return (
    <div class={`param ${onUndo ? "changed" : ""} ${refused ? "refused" : ""}`}>
      <label for={id}>{param.name}</label>
      <div class="row tight">
        {onUndo && <Button quiet icon={Undo2} label="Undo this change" onClick={onUndo} />}
        <ParamInput id={id} param={param} {...input} />
      </div>
      <p>
        {param.meaning} {param.unit && <span class="tag">{param.unit}</span>}
        <span class={`tag ${param.source}`} title={SOURCES[param.source]}>
          {param.source}
        </span>
        {fixed && (
          <span class="tag" title="A live session cannot change it, but a fork can.">
            needs a fork
          </span>
        )}
      </p>
    </div>
  );
}

export function ParamInput({ id, param, value, onChange }: InputProps & { id: string }) {
  // What is being typed may not be a number yet, and must not be rewritten under the cursor.
  const [typed, setTyped] = useState<string | null>(null);
  if (param.type === "boolean") {
    return (
      <label class="check">
        <input
          id={id}
          type="checkbox"
          checked={value === true}
          onChange={() => onChange(value !== true)}
        />
      </label>
    );
  }
  if (param.type === "choice")
    return (
      <Select id={id} value={String(value)} options={param.choices ?? []} onChange={onChange} />
    );
  return (
    <input
      id={id}
      type="number"
      step={param.type === "integer" ? 1 : "any"}
      required={!param.nullable}
      placeholder={param.nullable ? "automatic" : undefined}
      title={`From ${param.minimum} to ${param.maximum}`}
      value={typed ?? String(value ?? "")}
      onInput={({ currentTarget: { value: text } }) => {
        setTyped(text);
        onChange(text === "" ? null : Number(text));
      }}
      onBlur={() => setTyped(null)}
    />
  );
}
