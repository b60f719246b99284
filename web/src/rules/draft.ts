import { type Signal, signal } from "@preact/signals";
import { isError } from "hebbd";
import { client, promptly } from "../app/connection";
import { Shelf, type Shelved } from "../app/shelf";
import { textOf } from "../ui/files";
import { attempt, notify } from "../ui/notices";

/** What a first visit opens on. */
const FIRST_RULE = "library.recovery";

export interface Page {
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

export async function fromStore(stored: string): Promise<Page> {
  const { name, builtin, source, original } = await client.call("rule.get", { name: stored });
  const own = builtin ? name.replace("library.", "my-") : (name.split("/").pop() ?? "");
  const text = { source, original: original ?? undefined };
  return { name: own, stored: name, storedSource: source, ...text, saved: true };
}

/** Whether the daemon's rule is still as it was when the page came from it, or was saved as it. */
export async function isStillStored({ stored, storedSource }: Page): Promise<boolean> {
  if (stored === null) return false;
  try {
    return (await client.call("rule.get", { name: stored })).source === storedSource;
  } catch (error) {
    if (isError(error, "not_found")) return false;
    throw error;
  }
}

export async function fromFile(file: File): Promise<Page> {
  const most = 1 << 20;
  if (file.size > most) throw new Error(`${file.name} is too large to be a rule.`);
  const source = (await textOf(file)).replace(/\r\n?/g, "\n");
  if (source.includes("\0") || /\.ipynb$/i.test(file.name))
    throw new Error(`${file.name} is not a Python file. A rule is one class in a .py file.`);
  return { name: file.name.replace(/\.py$/i, ""), stored: null, source, saved: false };
}

/** The rule being written. Unsaved text is never replaced: it stays on the shelf. */
export class Draft {
  readonly page: Signal<Page>;
  /** Counts the pages that were opened, since each has an undo history of its own. */
  readonly openings = signal(0);
  /** Counts the times that the other drafts on the shelf may have changed. */
  readonly shelvings = signal(0);

  private constructor(
    readonly shelf: Shelf<Page>,
    page: Page,
  ) {
    this.page = signal(page);
  }

  static async restore(user: string | null): Promise<Draft> {
    const shelf = new Shelf<Page>("rule", user);
    const kept = await shelf.latest().catch(() => undefined);
    return new Draft(shelf, kept ?? (await fromStore(FIRST_RULE)));
  }

  edit(source: string): void {
    if (source !== this.page.peek().source)
      this.change({ source, original: undefined, saved: false });
  }

  change(changes: Partial<Page>): void {
    this.page.value = { ...this.page.peek(), ...changes };
    void attempt(this.store);
  }

  /** Writes unsaved text again, since another tab may have taken it off the shelf. */
  secure(): void {
    if (this.shelf.hasOwn() && !this.page.peek().saved) void attempt(this.store);
  }

  /** A text that was saved is unsaved again once its rule is deleted or replaced elsewhere. */
  async checkSaved(): Promise<void> {
    const page = this.page.peek();
    if (!page.saved || page.stored === null || (await promptly(isStillStored(page)))) return;
    if (page === this.page.peek()) this.change({ saved: false });
  }

  async open(page: Page | Shelved<Page>, { discard = false } = {}): Promise<void> {
    // A daemon that is away cannot say, and a file can be opened without it.
    await this.checkSaved().catch(() => {});
    const before = this.page.peek();
    if (!before.saved && !discard && before.source !== page.source) {
      if (this.shelf.hasOwn()) await this.store();
      this.shelf.setAside();
      notify(`Your unsaved ${before.name || "rule"} is kept under “Open…”.`);
    }
    this.page.value = page;
    this.openings.value++;
    await this.store();
    if ("key" in page) await this.shelf.remove(page.key);
    this.shelvings.value++;
  }

  private readonly store = () => this.shelf.put(this.page.peek());
}
