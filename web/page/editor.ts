// The scene's JSON in an editor that marks the core's complaint where it belongs.

import { json } from '@codemirror/lang-json';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { minimalSetup } from 'codemirror';
import { type PageStore, sceneErrorOf } from './state.ts';

const LOOK = [
  EditorView.theme({
    '.cm-gutters': { background: 'var(--raised)', color: 'var(--quiet)', border: 0 },
    '.cm-scroller': { fontFamily: 'var(--mono)' },
    '.cm-cursor': { borderColor: 'var(--text)' },
    '.cm-tooltip': { background: 'var(--panel)' },
    '.cm-lintRange-error': { backgroundColor: 'rgb(230 100 0 / 0.2)' },
    '& .cm-selectionLayer .cm-selectionBackground': {
      background: 'rgb(47 143 221 / 0.3) !important',
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--error)' },
      { tag: tags.literal, color: 'var(--text)' },
    ]),
  ),
];

export interface Editor {
  /** Puts the cursor on the mistake, which may be far down a long file. */
  goToError(): void;
}

export function mountEditor(parent: HTMLElement, store: PageStore): Editor {
  let following = false;
  const extensions = [
    minimalSetup,
    lineNumbers(),
    lintGutter(),
    json(),
    LOOK,
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': 'Scene JSON', tabindex: '0' }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged && !following) store.set({ json: state.doc.toString(), typed: true });
    }),
  ];
  const view = new EditorView({ parent, doc: store.state.json, extensions });

  /** The editor counts a line break as one character, however the file has it. */
  function mark(): Diagnostic | undefined {
    const error = sceneErrorOf(store.state);
    if (!error) return undefined;
    const place = (index: number): number => view.state.toText(error.json.slice(0, index)).length;
    const { from, to } = error.span ?? { from: 0, to: 1 };
    return { from: place(from), to: place(to), severity: 'error', message: error.message };
  }

  let { source } = store.state;
  function follow(): void {
    const { state } = store;
    const differs = !view.state.doc.eq(view.state.toText(state.json));
    following = true;
    // Undo stays within one scene: another's text would name files that this one lacks.
    if (state.source !== source && (differs || state.source.entry !== source.entry))
      view.setState(EditorState.create({ doc: state.json, extensions }));
    else if (differs)
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: state.json } });
    following = false;
    source = state.source;
    // While a person types, the editor moves the last mark along until the core has answered.
    const now = mark();
    if (now || differs || !state.sceneError)
      view.dispatch(setDiagnostics(view.state, now ? [now] : []));
  }
  // Nothing is dispatched at once, as the editor may be in the middle of its own update.
  store.watch(['source', 'json', 'sceneError'], () => queueMicrotask(follow));

  return {
    goToError() {
      view.focus();
      view.dispatch({ selection: { anchor: mark()?.from ?? 0 }, scrollIntoView: true });
    },
  };
}
