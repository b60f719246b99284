/** Every item of a list that the daemon gives a page at a time. */
export async function everyPage<Page extends { next: string | null }, Item>(
  read: (params: { after?: string; limit: number }) => Promise<Page>,
  itemsOf: (page: Page) => Item[],
): Promise<Item[]> {
  const all: Item[] = [];
  let after: string | undefined;
  do {
    const page = await read({ after, limit: 1000 });
    all.push(...itemsOf(page));
    after = page.next ?? undefined;
  } while (after);
  return all;
}
