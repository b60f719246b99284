import { signal } from "@preact/signals";
import type { ControllerInfo, ParamInfo, Params, Session } from "hebbd";
import { client, promptly } from "../app/connection";
import { remembered } from "../app/preferences";
import type { Playback } from "../playback/playback";
import { forkName, makeFork, type Options, staysOver } from "../session/fork";
import { started } from "../session/start";
import { notify } from "../ui/notices";
import type { Page } from "./draft";

/** Where a rule is run. */
export interface Site {
  world: string;
  map?: string;
}

interface Robots {
  shown?: string;
  /** The one that `shown` was forked from. */
  before?: string;
  /** The temporary sessions that this view made, and so may delete. */
  made: string[];
}

export const site = remembered<Site>("rule site", { world: "maze" }, "sessionStorage");

const robots = remembered<Robots>("rule robots", { made: [] }, "sessionStorage");

export const controllerFor = ({ source, original }: Page) => ({ source, original });

/** The robot beside the editor. It is temporary, and is deleted when another replaces it. */
export class Bench {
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

  /** Shows a session that was made elsewhere. */
  adopt(session: string): void {
    if (session !== robots.peek().shown) this.show({ shown: session });
  }

  async run(page: Page): Promise<void> {
    const made = await client.create({
      ...site.peek(),
      controller: controllerFor(page),
      name: page.name || undefined,
      temporary: true,
    });
    await this.start(made);
  }

  async runIfItCan(page: Page): Promise<void> {
    try {
      await this.run(page);
    } catch (error) {
      this.show({});
      this.failure.value = error;
    }
  }

  /** Forks at the tick on show, so the robot keeps each attribute that still has its shape. */
  async apply(playback: Playback, page: Page, params: ParamInfo[]): Promise<void> {
    await this.fork(playback, {
      controller: controllerFor(page),
      params: editedDefaults(playback.controller, params),
      name: page.name || undefined,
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
    if (restart) notify("That episode was over, so a new one begins, with what it had learned.");
    // A comparison steps only sessions that are paused.
    if (robots.peek().made.includes(origin.session)) await promptly(playback.session.pause());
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
