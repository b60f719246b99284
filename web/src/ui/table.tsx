import type { ComponentChildren } from "preact";

export const ROWS_A_PAGE = 50;

interface TableProps {
  label: string;
  headings: string[];
  /** The last column holds buttons, and stays in view when the table scrolls sideways. */
  actions?: boolean;
  /** With this, a click on a heading sorts by it. */
  sorting?: { column?: number; descending?: boolean; onSort(column: number): void };
  /** Its rows. */
  children: ComponentChildren;
}

export function Table({ label, headings, actions, sorting, children }: TableProps) {
  const way = sorting?.descending ? "descending" : "ascending";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, so keys must reach it
    <section class="table panel" aria-label={label} tabIndex={0}>
      <table class={actions ? "with-actions" : undefined}>
        <thead>
          <tr>
            {headings.map((heading, column) => (
              <th
                key={heading}
                scope="col"
                aria-sort={column === sorting?.column ? way : undefined}
              >
                {sorting ? (
                  <button type="button" onClick={() => sorting.onSort(column)}>
                    {heading}
                  </button>
                ) : (
                  heading
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}
