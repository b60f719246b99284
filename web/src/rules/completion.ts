import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { ResultOf } from "hebbd";

export type Name = ResultOf<"rule.names">["names"][number];
export type Check = ResultOf<"rule.check">;

/** The names that follow `self.`, as of the last text that compiled. */
export function ownNames({ params = [], state = [] }: Partial<Check>): Name[] {
  const name = (attribute: string, help: string) => ({
    name: `self.${attribute}`,
    arguments: null,
    help,
  });
  return [
    ...params.map((param) => name(param.name, `A parameter: ${param.default} by default.`)),
    ...state.map(({ name: attribute, shape }) =>
      name(attribute, shape.length > 0 ? `An array of shape (${shape.join(", ")}).` : "A number."),
    ),
  ];
}

/** Offers the names that can follow what has been typed, such as `np.` or `self.random.`. */
export function complete(context: CompletionContext, names: Name[]): CompletionResult | null {
  const node = syntaxTree(context.state).resolveInner(context.pos, -1);
  const typed = context.matchBefore(/[A-Za-z_][\w.]*/);
  if (/String|Comment/.test(node.name) || !(typed || context.explicit)) return null;
  const path = (typed?.text ?? "").split(".");
  const word = path.pop() ?? "";
  // The generator and the trial are usually reached through self.
  const owners = path.map((_, index) => `${path.slice(index).join(".")}.`);
  const owner = owners.find((each) => names.some(({ name }) => name.startsWith(each)));
  if (path.length > 0 && !owner) return null;
  const options = names
    .filter(({ name }) => (owner ? name.startsWith(owner) : word !== "" || context.explicit))
    .map(
      (each): Completion => ({
        label: each.name.slice(owner?.length),
        detail: each.arguments === null ? undefined : `(${each.arguments})`,
        info: each.help,
      }),
    );
  return { from: context.pos - word.length, options, validFor: /^\w*$/ };
}
