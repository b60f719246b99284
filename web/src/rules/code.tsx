// The code editor. It lives in a shadow tree, where CodeMirror builds its style sheets in a way
// that the page's Content-Security-Policy allows.
import {
  autocompletion,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
  insertBracket,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { attempt } from "../ui/notices";
import { codeStyle } from "./code-style";

/** Lines and columns count from 1. Either is 0 if the whole text or line is at fault. */
export interface CodeFault {
  line: number;
  column: number;
  message: string;
}

export interface CodeHandle {
  goTo(fault: CodeFault): void;
}

interface CodeProps {
  text: string;
  readOnly: boolean;
  fault?: CodeFault;
  complete: CompletionSource;
  /** By CodeMirror's name for each key. */
  keys: Record<string, () => unknown>;
  handle: RefObject<CodeHandle | null>;
  onEdit(text: string): void;
}

/** From the fault's place to the end of the word there. */
function rangeOf(text: Text, { line, column }: CodeFault) {
  const row = text.line(Math.min(Math.max(line, 1), text.lines));
  if (column === 0) return { from: row.from + row.text.search(/\S|$/), to: row.to };
  const before = [...row.text].slice(0, column - 1).join("").length;
  const word = row.text.slice(before).match(/^([\w.]+|.)/u)?.[0] ?? "";
  return { from: row.from + before, to: row.from + before + word.length };
}

/**
 * Types over a selection. Left to itself, Chromium would try to keep the selection's colours with
 * an inline style, which the page's policy forbids.
 */
function typeOver({ inputType, data }: InputEvent, editor: EditorView): boolean {
  const { state } = editor;
  if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly)
    return false;
  const typed = state.update(state.replaceSelection(data), { userEvent: "input.type" });
  editor.dispatch(insertBracket(state, data) ?? typed);
  return true;
}

function extensionsFor(latest: { current: CodeProps }) {
  const { readOnly, keys } = latest.current;
  const ownKeys = Object.keys(keys).map((key) => ({
    key,
    run() {
      void attempt(() => latest.current.keys[key]?.());
      return true;
    },
  }));
  return [
    // Quotes are left to the user, since closing a docstring by hand would double its last three.
    EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["(", "[", "{"] } }]),
    pythonLanguage,
    codeStyle,
    lineNumbers(),
    lintGutter(),
    highlightActiveLine(),
    history(),
    indentUnit.of("    "),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    autocompletion({
      override: [(context) => latest.current.complete(context), localCompletionSource],
      icons: false,
    }),
    keymap.of([...ownKeys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
    readOnly ? EditorState.readOnly.of(true) : keymap.of([indentWithTab]),
    EditorView.lineWrapping,
    EditorView.domEventHandlers({ beforeinput: typeOver }),
    EditorView.contentAttributes.of({
      tabindex: "0",
      "aria-label": "The rule's text. To leave it, press Escape and then Tab.",
    }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) latest.current.onEdit(state.doc.toString());
    }),
  ];
}

/** It reads `text` and `readOnly` once, so give it a new key for another text. */
export function Code(props: CodeProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const root = host.current?.attachShadow({ mode: "open" });
    const editor = new EditorView({
      root,
      parent: root,
      doc: props.text,
      extensions: extensionsFor(latest),
    });
    view.current = editor;
    props.handle.current = {
      goTo(fault) {
        const anchor = rangeOf(editor.state.doc, fault).from;
        editor.dispatch({ selection: { anchor }, scrollIntoView: true });
        editor.focus();
      },
    };
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const [editor, { fault }] = [view.current, props];
    if (!editor) return;
    const marks: Diagnostic[] = fault?.line
      ? [{ ...rangeOf(editor.state.doc, fault), severity: "error", message: fault.message }]
      : [];
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [props.fault]);

  return <div ref={host} class="code-editor" />;
}
