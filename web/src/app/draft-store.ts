// The drafts that this browser keeps. They are in IndexedDB, as maps outgrow localStorage.
//
// Every write uses a new key, and removes the key that the same tab wrote before. So no tab
// overwrites another's work, and no lock is needed.
//
// A page cannot wait for IndexedDB when it is closed or reloaded. A write that is unfinished then
// goes to localStorage, from where the next page takes it.
import type { Signal } from "@preact/signals";
import { createStore, del, delMany, getMany, keys, promisifyRequest } from "idb-keyval";
import { coalesced } from "../playback/pacing";
import { dateAndTime } from "../ui/format";
import { remembered, STORAGE_PREFIX } from "./preferences";

/** Saved drafts are kept only so that a reload shows the same one, so a few are enough. */
const MOST_SAVED = 10;

export type StoredDraft<Stored> = Stored & {
  key: string;
  /** When it was written, in milliseconds since 1970. */
  time: number;
};

/** How a menu lists an unsaved draft. One from release 0.1 has no time. */
export const draftLabel = (name: string, time: number) =>
  `Unsaved: ${name || "no name"}${time ? `, ${dateAndTime(time)}` : ""}`;

/** For each kind of draft, the key that this tab wrote last. */
const ownKeys = {
  draft: remembered<string | null>("draft", null, "sessionStorage"),
  rule: remembered<string | null>("rule", null, "sessionStorage"),
};

/** Earlier releases kept their drafts under these names, which are idb-keyval's defaults. */
const database = createStore("keyval-store", "keyval");

/** Uses one transaction, so that a page that is closed midway leaves no older copy behind. */
const replace = (oldKeys: string[], key: string, value: unknown) =>
  database("readwrite", (store) => {
    store.put(value, key);
    for (const old of oldKeys) store.delete(old);
    return promisifyRequest(store.transaction);
  });

/** A draft is `saved` if nothing would be lost with it. */
export class DraftStore<Stored extends { saved: boolean }> {
  private readonly prefix: string;
  private readonly ownKey: Signal<string | null>;
  /** The newest draft, until IndexedDB has it. */
  private unwritten?: Stored;
  /** The key of the last write that was begun. */
  private newestKey?: string;

  constructor(kind: keyof typeof ownKeys, user: string | null) {
    this.prefix = `${STORAGE_PREFIX}${kind}:${user}`;
    this.ownKey = ownKeys[kind];
  }

  /** This tab's draft or, in a new tab, the newest. */
  async latest(): Promise<StoredDraft<Stored> | undefined> {
    const all = await this.all();
    const spare = all.filter(({ saved }) => saved).slice(MOST_SAVED);
    await delMany(
      spare.map(({ key }) => key),
      database,
    );
    return all.find(({ key }) => key === this.ownKey.peek()) ?? all[0];
  }

  /** The unsaved drafts of other tabs, open or closed. */
  async others(): Promise<StoredDraft<Stored>[]> {
    return (await this.all()).filter(({ key, saved }) => !saved && key !== this.ownKey.peek());
  }

  /** Whether this tab has written a draft, and not only shown another's. */
  hasOwn(): boolean {
    return this.unwritten !== undefined || this.holds(this.ownKey.peek() ?? "");
  }

  async put(stored: Stored): Promise<void> {
    this.unwritten = stored;
    addEventListener("pagehide", this.writeAtOnce);
    await this.write();
  }

  /** Makes the next `put` keep this tab's present draft, which is then one of the `others`. */
  setAside(): void {
    this.ownKey.value = null;
  }

  remove(key: string): Promise<void> {
    return del(key, database);
  }

  private readonly write = coalesced(async () => {
    const [stored, before, key] = [this.unwritten, this.ownKey.peek(), this.newKey()];
    if (!stored) return;
    this.newestKey = key;
    const replaces = before && this.holds(before) ? [before] : [];
    await replace(replaces, key, { ...stored, time: Date.now() });
    this.ownKey.value = key;
    if (stored === this.unwritten) {
      this.unwritten = undefined;
      removeEventListener("pagehide", this.writeAtOnce);
    }
  });

  private readonly writeAtOnce = () => {
    const key = this.newKey();
    const replaces = [this.ownKey.peek(), this.newestKey].filter((old) => old && this.holds(old));
    const stored = { ...this.unwritten, time: Date.now() };
    localStorage.setItem(key, JSON.stringify({ stored, replaces }));
    this.ownKey.value = key;
  };

  private async finishWrites(): Promise<void> {
    for (const [key, text] of Object.entries(localStorage)) {
      if (!this.holds(key)) continue;
      const { stored, replaces } = JSON.parse(text);
      await replace(replaces, key, stored);
      localStorage.removeItem(key);
    }
  }

  private newKey(): string {
    return `${this.prefix}/${Date.now()}-${Math.random()}`;
  }

  /** A user's name has no slash. Release 0.1 kept one draft, under the prefix alone. */
  private holds(key: string): boolean {
    return key === this.prefix || key.startsWith(`${this.prefix}/`);
  }

  private async all(): Promise<StoredDraft<Stored>[]> {
    await this.finishWrites();
    const names = (await keys<string>(database)).filter((key) => this.holds(key));
    const values = await getMany<Stored | undefined>(names, database);
    return names
      .flatMap((key, index) => (values[index] ? [{ time: 0, ...values[index], key }] : []))
      .sort((a, b) => b.time - a.time);
  }
}
