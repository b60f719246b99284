import { computed, signal } from "@preact/signals";
import { Shelf } from "../app/shelf";
import { attempt } from "../ui/notices";
import type { MazeMap } from "../worlds/maze/map";
import { draftedWorlds } from "../worlds/worlds";

const UNDO_STEPS = 200;

export interface Sheet {
  world: string;
  /** The name that Save gives it. */
  name: string;
  /** The stored map that it came from or was saved as. Another user's is `owner/name`. */
  source: string | null;
  map: MazeMap;
}

export const BLANK: Sheet = {
  world: draftedWorlds()[0] ?? "",
  name: "",
  source: null,
  map: {
    walls: [
      [0, 0, 2000, 0],
      [2000, 0, 2000, 1400],
      [2000, 1400, 0, 1400],
      [0, 1400, 0, 0],
    ],
    start: { x: 200, y: 200, heading: 0 },
  },
};

export interface Stored {
  sheet: Sheet;
  /** Whether nothing would be lost with it. */
  saved: boolean;
  /** Where another tab left it, if one did. */
  key?: string;
}

/** Undoing an edit brings back the map alone, and so keeps a name that was typed since. */
type Step = Sheet | Pick<Sheet, "map">;

/** The map being drawn, with its undo history. */
export class Draft {
  readonly sheet = signal(BLANK);
  /** What a drag under way would make of the map. */
  readonly preview = signal<MazeMap | null>(null);
  readonly map = computed(() => this.preview.value ?? this.sheet.value.map);
  readonly undone = signal<Step[]>([]);
  readonly done = signal<Step[]>([]);
  /** The map as the daemon has it. */
  private readonly clean = signal<MazeMap | null>(BLANK.map);
  readonly unsaved = computed(() => this.clean.value !== this.sheet.value.map);
  /** The key of the other tab's draft that this one began as a copy of. */
  private original?: string;

  private constructor(readonly shelf: Shelf<Stored>) {}

  static async restore(user: string | null): Promise<Draft> {
    const draft = new Draft(new Shelf("draft", user));
    const stored = await draft.shelf.latest().catch(() => undefined);
    if (stored) {
      draft.sheet.value = { ...BLANK, ...stored.sheet };
      draft.clean.value = stored.saved ? stored.sheet.map : null;
      draft.original = stored.key;
    }
    return draft;
  }

  /** One step of undo. */
  edit(map: MazeMap): void {
    this.preview.value = null;
    if (map === this.sheet.value.map) return;
    this.record({ map: this.sheet.value.map });
    this.change({ map });
  }

  /** Takes the place of the sheet as one step of undo, unless it is the first to be opened. */
  open({ sheet, saved, key }: Stored): void {
    if (this.sheet.value !== BLANK || this.done.value.length > 0) this.record(this.sheet.value);
    if (saved) this.clean.value = sheet.map;
    this.original = undefined;
    this.change({ ...BLANK, ...sheet });
    if (key) void this.storeInPlaceOf(key);
  }

  rename(name: string): void {
    this.change({ name });
  }

  markSaved(map: MazeMap, source: string): void {
    this.clean.value = map;
    this.change({ source });
    if (this.original) void this.storeInPlaceOf(this.original);
  }

  /** The daemon no longer has the map that this came from. */
  markDeleted(): void {
    this.clean.value = null;
    this.change({ source: null });
  }

  /** Writes an unsaved drawing again, since another tab may have taken it off the shelf. */
  secure(): void {
    if (this.shelf.hasOwn() && this.unsaved.peek()) void this.store();
  }

  /** Each says whether it brought back another sheet, and not just an edit. */
  undo = () => this.travel(this.done, this.undone);
  redo = () => this.travel(this.undone, this.done);

  private record(step: Step): void {
    this.done.value = [...this.done.value.slice(1 - UNDO_STEPS), step];
    this.undone.value = [];
  }

  private travel(from: typeof this.done, to: typeof this.done): boolean {
    const step = from.value.at(-1);
    if (!step) return false;
    const [sheet, isSheet] = [this.sheet.value, "name" in step];
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, isSheet ? sheet : { map: sheet.map }];
    this.change(step);
    return isSheet;
  }

  private change(changes: Partial<Sheet>): void {
    this.sheet.value = { ...this.sheet.value, ...changes };
    void this.store();
  }

  private storeInPlaceOf(key: string): Promise<void> {
    return attempt(async () => {
      await this.write();
      await this.shelf.remove(key);
    });
  }

  private store(): Promise<void> {
    return attempt(this.write);
  }

  private readonly write = () =>
    this.shelf.put({ sheet: this.sheet.peek(), saved: !this.unsaved.peek() });
}
