import { computed, signal } from "@preact/signals";
import { get, set } from "idb-keyval";
import { coalesced } from "../playback/pacing";
import { attempt } from "../ui/notices";
import type { MazeMap } from "../worlds/maze/map";

const UNDO_STEPS = 200;

export interface Sheet {
  name: string;
  map: MazeMap;
}

export const BLANK: Sheet = {
  name: "",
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
}

/** The map being drawn, with its undo history. It is in IndexedDB, as maps outgrow localStorage. */
export class Draft {
  readonly sheet = signal(BLANK);
  /** What a drag under way would make of the map. */
  readonly preview = signal<MazeMap | null>(null);
  readonly map = computed(() => this.preview.value ?? this.sheet.value.map);
  readonly undone = signal<Sheet[]>([]);
  readonly done = signal<Sheet[]>([]);
  /** The sheet as the daemon last had it. */
  private readonly clean = signal<Sheet | null>(BLANK);
  readonly unsaved = computed(() => this.clean.value?.map !== this.sheet.value.map);

  private constructor(private readonly key: string) {}

  static async restore(user: string | null): Promise<Draft> {
    const draft = new Draft(`hebbd:${location.pathname}:draft:${user}`);
    const stored = await get<Stored>(draft.key).catch(() => undefined);
    if (stored) {
      draft.sheet.value = stored.sheet;
      draft.clean.value = stored.saved ? stored.sheet : null;
    }
    return draft;
  }

  /** One step of undo. */
  edit(map: MazeMap): void {
    this.preview.value = null;
    if (map !== this.sheet.value.map) this.replace({ ...this.sheet.value, map });
  }

  private replace(sheet: Sheet): void {
    this.done.value = [...this.done.value.slice(1 - UNDO_STEPS), this.sheet.value];
    this.undone.value = [];
    this.show(sheet);
  }

  /** Takes the place of the sheet as one step of undo, unless it is the first to be opened. */
  open({ sheet, saved }: Stored): void {
    if (this.sheet.value === BLANK && this.done.value.length === 0) this.show(sheet);
    else this.replace(sheet);
    if (saved) this.markSaved(sheet);
  }

  rename(name: string): void {
    this.show({ ...this.sheet.value, name });
  }

  markSaved(sheet: Sheet): void {
    this.clean.value = sheet;
    void this.store();
  }

  undo = () => this.travel(this.done, this.undone);
  redo = () => this.travel(this.undone, this.done);

  private travel(from: typeof this.done, to: typeof this.done): void {
    const sheet = from.value.at(-1);
    if (!sheet) return;
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, this.sheet.value];
    this.show(sheet);
  }

  private show(sheet: Sheet): void {
    this.sheet.value = sheet;
    void this.store();
  }

  private readonly store = coalesced(() =>
    attempt(() =>
      set(this.key, { sheet: this.sheet.peek(), saved: !this.unsaved.peek() } satisfies Stored),
    ),
  );
}
