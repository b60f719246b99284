import type { ComponentChildren } from "preact";

interface TableProps {
  label: string;
  headings: string[];
  /** Its rows. */
  children: ComponentChildren;
}

export function Table({ label, headings, children }: TableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, so keys must reach it
    <section class="table panel" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}
