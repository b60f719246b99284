import { signal } from "@preact/signals";
import type { ControllerInfo, ParamInfo, Params, Session } from "hebbd";
import { client, failIfOffline } from "../app/connection";
import { remembered } from "../app/preferences";
import type { Playback } from "../playback/playback";
import { forkName, makeFork, type Options, staysOver } from "../session/fork";
import { started } from "../session/launch";
import { notify } from "../ui/notices";
import type { RuleDocument } from "./draft";
import { worldChoice } from "./world-choice";

interface Robots {
  shown?: string;
  /** The one that `shown` was forked from. */
  before?: string;
  /** The temporary sessions that this view made, and so may delete. */
  made: string[];
}

const robots = remembered<Robots>("rule robots", { made: [] }, "sessionStorage");

export const controllerFor = ({ source, original }: RuleDocument) => ({ source, original });

/** The robot beside the editor. It is temporary, and is deleted when another replaces it. */
export class LiveRobot {
  readonly robots = robots;
  /** Why there is no robot to show. */
  readonly failure = signal<unknown>(null);

  /** Whether the robot that this tab last showed is still there. */
  async hasRobot(): Promise<boolean> {
    const { shown: session } = robots.peek();
    if (!session) return false;
    return client.call("session.get", { session }).then(
      () => true,
      () => false,
    );
  }

  /** Shows a session that was made elsewhere, and which this view will never delete. */
  adopt(session: string): void {
    if (session !== robots.peek().shown) this.show({ shown: session });
  }

  async run(doc: RuleDocument): Promise<void> {
    const made = await client.create({
      ...worldChoice.peek(),
      controller: controllerFor(doc),
      name: doc.name || undefined,
      temporary: true,
    });
    await this.start(made);
  }

  async runIfItCan(doc: RuleDocument): Promise<void> {
    try {
      await this.run(doc);
    } catch (error) {
      this.show({});
      this.failure.value = error;
    }
  }

  /** Forks at the tick on show, so the robot keeps each attribute that still has its shape. */
  async apply(playback: Playback, doc: RuleDocument, params: ParamInfo[]): Promise<void> {
    await this.fork(playback, {
      controller: controllerFor(doc),
      params: editedDefaults(playback.controller, params),
      name: doc.name || undefined,
    });
  }

  async fork(playback: Playback, options: Options): Promise<void> {
    const { tick, outcome } = playback.shown.peek();
    const origin = { session: playback.session.id, tick };
    const restart = Boolean(outcome) && (await staysOver(origin, options));
    const details = playback.details.peek();
    const change = options.controller ? "with new text" : "";
    const name = await forkName({ ...details, name: options.name ?? details.name }, tick, change);
    const made = await makeFork(origin, { ...options, name, restart, temporary: true });
    await this.start(made, origin.session);
    if (restart)
      notify("That episode was over, so a new one begins. The robot keeps what it has learned.");
    // A comparison steps only sessions that are paused.
    if (robots.peek().made.includes(origin.session)) await failIfOffline(playback.session.pause());
  }

  private async start(made: Session, before?: string): Promise<void> {
    const shown = await started(made);
    robots.value = { ...robots.peek(), made: [...robots.peek().made, shown] };
    this.show({ shown, before });
  }

  private show({ shown, before }: Omit<Robots, "made">): void {
    const { made } = robots.peek();
    const kept = made.filter((id) => id === shown || id === before);
    robots.value = { shown, before, made: kept };
    this.failure.value = null;
    // One that is already gone needs no deleting.
    for (const session of made.filter((id) => !kept.includes(id)))
      void client.call("session.delete", { session }).catch(() => {});
  }
}

/** A fork keeps what a slider set, but a value that was edited in the text must win over that. */
function editedDefaults(running: ControllerInfo, written: ParamInfo[]): Params {
  const edited = written.filter(({ name, default: value }) =>
    running.params.some((old) => old.name === name && old.default !== value),
  );
  return Object.fromEntries(edited.map(({ name, default: value }) => [name, value]));
}
