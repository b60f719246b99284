import { type Signal, signal } from "@preact/signals";
import { isError } from "hebbd";
import { client, failIfOffline } from "../app/connection";
import { DraftStore, type StoredDraft } from "../app/draft-store";
import { textOf } from "../ui/files";
import { attempt, notify } from "../ui/notices";

/** What a first visit opens on. */
const FIRST_RULE = "library.recovery";

export interface RuleDocument {
  /** The name that Save gives it. */
  name: string;
  /** The daemon's rule that it came from or was saved as. Another user's is `owner/name`. */
  stored: string | null;
  /** The text that `stored` had then. Another tab or a script may have replaced it since. */
  storedSource?: string;
  source: string;
  /** The Python that `source` was lowered from, until `source` is edited. */
  original?: string;
  /** Whether nothing would be lost with it. */
  saved: boolean;
}

export async function fromStore(stored: string): Promise<RuleDocument> {
  const { name, builtin, source, original } = await client.call("rule.get", { name: stored });
  const own = builtin ? name.replace("library.", "my-") : (name.split("/").pop() ?? "");
  const text = { source, original: original ?? undefined };
  return { name: own, stored: name, storedSource: source, ...text, saved: true };
}

/**
 * Whether the daemon's rule is still as it was when the document came from it, or was saved as it.
 */
export async function isStillStored({ stored, storedSource }: RuleDocument): Promise<boolean> {
  if (stored === null) return false;
  try {
    return (await client.call("rule.get", { name: stored })).source === storedSource;
  } catch (error) {
    if (isError(error, "not_found")) return false;
    throw error;
  }
}

export async function fromFile(file: File): Promise<RuleDocument> {
  const most = 1 << 20;
  if (file.size > most) throw new Error(`${file.name} is too large to be a rule.`);
  const source = (await textOf(file)).replace(/\r\n?/g, "\n");
  if (source.includes("\0") || /\.ipynb$/i.test(file.name))
    throw new Error(`${file.name} is not a Python file. A rule is one class in a .py file.`);
  return { name: file.name.replace(/\.py$/i, ""), stored: null, source, saved: false };
}

/** The rule being written. Unsaved text is never replaced: it stays in the store. */
export class RuleDraft {
  readonly doc: Signal<RuleDocument>;
  /** Counts the documents that were opened, since each has an undo history of its own. */
  readonly openings = signal(0);
  /** Counts the times that the other drafts in the store may have changed. */
  readonly storeChanges = signal(0);

  private constructor(
    readonly store: DraftStore<RuleDocument>,
    doc: RuleDocument,
  ) {
    this.doc = signal(doc);
  }

  static async restore(user: string | null): Promise<RuleDraft> {
    const store = new DraftStore<RuleDocument>("rule", user);
    const kept = await store.latest().catch(() => undefined);
    return new RuleDraft(store, kept ?? (await fromStore(FIRST_RULE)));
  }

  edit(source: string): void {
    if (source !== this.doc.peek().source)
      this.change({ source, original: undefined, saved: false });
  }

  change(changes: Partial<RuleDocument>): void {
    this.doc.value = { ...this.doc.peek(), ...changes };
    void attempt(this.persist);
  }

  /** Writes unsaved text again, since another tab may have opened it and removed it. */
  storeAgain(): void {
    if (this.store.hasOwn() && !this.doc.peek().saved) void attempt(this.persist);
  }

  /** A text that was saved is unsaved again once its rule is deleted or replaced elsewhere. */
  async checkSaved(): Promise<void> {
    const doc = this.doc.peek();
    if (!doc.saved || doc.stored === null || (await failIfOffline(isStillStored(doc)))) return;
    if (doc === this.doc.peek()) this.change({ saved: false });
  }

  async open(
    doc: RuleDocument | StoredDraft<RuleDocument>,
    { discard = false } = {},
  ): Promise<void> {
    // A daemon that is away cannot say, and a file can be opened without it.
    await this.checkSaved().catch(() => {});
    const before = this.doc.peek();
    if (!before.saved && !discard && before.source !== doc.source) {
      if (this.store.hasOwn()) await this.persist();
      this.store.setAside();
      notify(`Your unsaved ${before.name || "rule"} is kept under “Open…”.`);
    }
    this.doc.value = doc;
    this.openings.value++;
    await this.persist();
    if ("key" in doc) await this.store.remove(doc.key);
    this.storeChanges.value++;
  }

  private readonly persist = () => this.store.put(this.doc.peek());
}
