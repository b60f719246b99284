import { computed, signal } from "@preact/signals";
import { DraftStore } from "../app/draft-store";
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

export interface StoredSheet {
  sheet: Sheet;
  /** Whether nothing would be lost with it. */
  saved: boolean;
  /** Its key in the store, if it is another tab's draft. */
  key?: string;
}

/** Undoing an edit brings back the map alone, and so keeps a name that was typed since. */
type Step = Sheet | Pick<Sheet, "map">;

/** The map being drawn, with its undo history. */
export class MapDraft {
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

  private constructor(readonly store: DraftStore<StoredSheet>) {}

  static async restore(user: string | null): Promise<MapDraft> {
    const draft = new MapDraft(new DraftStore("draft", user));
    const stored = await draft.store.latest().catch(() => undefined);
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

  /** Replaces the sheet. That is one step of undo, unless it is the first sheet to be opened. */
  open({ sheet, saved, key }: StoredSheet): void {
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

  /** Writes an unsaved drawing again, since another tab may have opened it and removed it. */
  storeAgain(): void {
    if (this.store.hasOwn() && this.unsaved.peek()) void this.persist();
  }

  /** Each returns true if it brought back a whole other sheet, and false for an edit. */
  undo = () => this.restoreStep(this.done, this.undone);
  redo = () => this.restoreStep(this.undone, this.done);

  private record(step: Step): void {
    this.done.value = [...this.done.value.slice(1 - UNDO_STEPS), step];
    this.undone.value = [];
  }

  private restoreStep(from: typeof this.done, to: typeof this.done): boolean {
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
    void this.persist();
  }

  private storeInPlaceOf(key: string): Promise<void> {
    return attempt(async () => {
      await this.write();
      await this.store.remove(key);
    });
  }

  private persist(): Promise<void> {
    return attempt(this.write);
  }

  private readonly write = () =>
    this.store.put({ sheet: this.sheet.peek(), saved: !this.unsaved.peek() });
}
