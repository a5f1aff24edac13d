import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef, useState } from "react";

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--text-xs)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.25rem", fontVariantLigatures: "none" },
  ".cm-content": { caretColor: "var(--color-ink)", padding: "0.5rem 0", outline: "none" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--color-muted)" },
  ".cm-tooltip": { background: "var(--color-raised)", borderColor: "var(--color-line-strong)" },
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--color-code-keyword)" },
  { tag: [tags.string, tags.regexp], color: "var(--color-code-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--color-code-number)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--color-code-name)" },
  { tag: tags.comment, color: "var(--color-muted)" },
]);

/** An error in the code. Its line and column count from 1, and are 0 where they are unknown. */
export interface Fault {
  error: string;
  line: number;
  column: number;
}

function mark(doc: Text, fault?: Fault): Diagnostic[] {
  if (!fault?.line || fault.line > doc.lines) return [];
  const { from, to } = doc.line(fault.line);
  const offset = Math.max(fault.column - 1, 0);
  return [{ from: Math.min(from + offset, to), to, severity: "error", message: fault.error }];
}

interface Props {
  label: string;
  initial: string;
  fault?: Fault;
  onChange: (source: string) => void;
}

/** Edits JavaScript. Tab leaves it, as it leaves any field. */
export default function CodeEditor({ label, initial, fault, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [doc] = useState(initial);
  const changed = useEffectEvent(onChange);
  useEffect(() => {
    const extensions = [
      [lineNumbers(), lintGutter(), history(), indentOnInput(), bracketMatching(), closeBrackets()],
      [javascript(), syntaxHighlighting(colours), theme, EditorView.lineWrapping],
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
    ];
    const editor = new EditorView({ parent: parent.current ?? undefined, doc, extensions });
    view.current = editor;
    return () => editor.destroy();
  }, [doc, label]);
  useEffect(() => {
    const editor = view.current;
    editor?.dispatch(setDiagnostics(editor.state, mark(editor.state.doc, fault)));
  }, [fault]);
  return <div ref={parent} className="h-full min-h-0" />;
}
