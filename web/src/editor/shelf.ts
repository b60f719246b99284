// The drafts that this browser keeps. They are in IndexedDB, as maps outgrow localStorage.
//
// Every write goes under a new key, and removes the one that the same tab wrote before. So no tab
// overwrites another's drawing, and no lock is needed.
import { del, delMany, getMany, keys, set } from "idb-keyval";
import { remembered, STORAGE_PREFIX } from "../app/preferences";
import type { Stored } from "./draft";

/** Drafts that the daemon has too are kept only so that a reload shows the same map. */
const MOST_SAVED = 10;

export interface Shelved extends Stored {
  key: string;
  /** When it was written, in milliseconds since 1970. */
  time: number;
}

const ownKey = remembered<string | null>("draft", null, "sessionStorage");

export class Shelf {
  private readonly stem: string;

  constructor(user: string | null) {
    this.stem = `${STORAGE_PREFIX}draft:${user}`;
  }

  /** This tab's draft or, in a new tab, the newest. */
  async latest(): Promise<Shelved | undefined> {
    const all = await this.all();
    const spare = all.filter(({ saved }) => saved).slice(MOST_SAVED);
    await delMany(spare.map(({ key }) => key));
    return all.find(({ key }) => key === ownKey.peek()) ?? all[0];
  }

  /** The unsaved drawings of other tabs, open or closed. */
  async others(): Promise<Shelved[]> {
    return (await this.all()).filter(({ key, saved }) => !saved && key !== ownKey.peek());
  }

  /** Whether this tab has written a draft, and not only shown another's. */
  hasOwn(): boolean {
    return this.holds(ownKey.peek() ?? "");
  }

  async put(stored: Stored): Promise<void> {
    const [before, time] = [ownKey.peek(), Date.now()];
    const key = `${this.stem}/${time}-${Math.random()}`;
    await set(key, { ...stored, time });
    ownKey.value = key;
    if (before && this.holds(before)) await del(before);
  }

  remove(key: string): Promise<void> {
    return del(key);
  }

  /** A user's name has no slash. Release 0.1 kept one draft, under the stem alone. */
  private holds(key: string): boolean {
    return key === this.stem || key.startsWith(`${this.stem}/`);
  }

  private async all(): Promise<Shelved[]> {
    const names = (await keys<string>()).filter((key) => this.holds(key));
    const values = await getMany<Stored | undefined>(names);
    return names
      .flatMap((key, index) => (values[index] ? [{ time: 0, ...values[index], key }] : []))
      .sort((a, b) => b.time - a.time);
  }
}
