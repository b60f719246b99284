import type { ComponentChildren } from "preact";

interface FigureProps {
  title: string;
  caption: ComponentChildren;
  children: ComponentChildren;
}

export function Figure({ title, caption, children }: FigureProps) {
  return (
    <figure class="learning">
      <h2>{title}</h2>
      {children}
      <figcaption>{caption}</figcaption>
    </figure>
  );
}
