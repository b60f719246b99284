import type { Params } from "hebbd";
import { Wrench, Zap } from "lucide";
import type { Playback } from "../playback/playback";
import { Button } from "../ui/button";
import { useShortcuts } from "../ui/shortcuts";
import type { DamagePreset } from "../worlds/world";

interface DamageProps {
  playback: Playback;
  /** Makes the change in a fork, for a moment that cannot itself be changed. */
  forkWith(params: Params): Promise<void>;
}

/** Whether the moment on show is one that `session.set` can change. */
export const isLive = ({ mine, past, ended }: Playback) => mine && !past.value && !ended.value;

/** The daemon may keep a number with fewer digits than it was sent with. */
function isSame(kept: unknown, sent: unknown): boolean {
  if (typeof kept !== "number" || typeof sent !== "number") return kept === sent;
  return Math.fround(kept) === Math.fround(sent);
}

/** Buttons that do damage with one click, and undo it with another. */
export function Damage({ playback, forkWith }: DamageProps) {
  const { world, session } = playback;
  const setting = playback.setting.value;
  const damagePresets = world.damagePresets(setting);
  const damaged = Object.keys(world.undamaged).filter(
    (name) => setting.params[name] !== world.undamaged[name],
  );
  const has = ({ params }: DamagePreset) =>
    Object.entries(params).every(([name, value]) => isSame(setting.params[name], value));

  const change = async (params: Params) => {
    if (!isLive(playback)) return forkWith(params);
    await session.set({ params });
    await playback.refresh();
  };
  const repair = (names: string[]) =>
    change(Object.fromEntries(names.map((name) => [name, world.undamaged[name] ?? null])));
  const toggle = (preset: DamagePreset) =>
    has(preset) ? repair(Object.keys(preset.params)) : change(preset.params);

  useShortcuts(
    damagePresets.map((preset, index) => ({
      keys: [String(index + 1)],
      does: `${preset.label}, or undo that`,
      once: true,
      run: () => toggle(preset),
    })),
  );
  return (
    <fieldset class="damage" aria-label="Damage">
      {damagePresets.map((preset) => (
        <Button key={preset.label} icon={Zap} pressed={has(preset)} onClick={() => toggle(preset)}>
          {preset.label}
        </Button>
      ))}
      <Button quiet icon={Wrench} disabled={damaged.length === 0} onClick={() => repair(damaged)}>
        Repair
      </Button>
    </fieldset>
  );
}
