type Child = Node | string | false | undefined;

/** Strings become text nodes, so a user's text is never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

export function table(headings: string[], rows: Child[][]): HTMLElement {
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  const body = element("tbody", {});
  // A narrow screen may stack a row's cells, and then shows each one's heading beside it.
  const cell = (content: Child, column: number) => {
    const made = element("td", {}, content);
    made.dataset.heading = headings[column];
    return made;
  };
  for (const row of rows) body.append(element("tr", {}, ...row.map(cell)));
  const whole = element("table", {}, element("thead", {}, head), body);
  return element("div", { className: "scrolls", tabIndex: 0 }, whole);
}

/** Its content is made when it is first opened. */
export function folded(title: string, make: () => Node): HTMLElement {
  const details = element("details", {}, element("summary", {}, title));
  details.addEventListener("toggle", () => details.append(make()), { once: true });
  return details;
}

export function note(text: string): HTMLElement {
  return element("span", { className: "note" }, text);
}
