import type { ArenaScene } from "./fields";

/** The lines between the start cells, each as x1, y1, x2 and y2. */
export function gridLines({ left, top, cell_size: size, columns, rows }: ArenaScene["grid"]) {
  const steps = (count: number) => Array.from({ length: count + 1 }, (_, index) => index * size);
  return [
    ...steps(columns).map((x) => [left + x, top, left + x, top - rows * size]),
    ...steps(rows).map((y) => [left, top - y, left + columns * size, top - y]),
  ];
}
