import { jsonLanguage } from '@codemirror/lang-json';
import type { SyntaxNode } from '@lezer/common';

interface Span {
  from: number;
  to: number;
}

const VALUES = ['Object', 'Array', 'String', 'Number', 'True', 'False', 'Null'];

function valuesIn(node: SyntaxNode): SyntaxNode[] {
  return VALUES.flatMap((type) => node.getChildren(type)).sort((a, b) => a.from - b.from);
}

/** Where in a scene's text the core's message points: a line and column, a key path or a name. */
export function locateError(text: string, message: string): Span {
  const place = /at line (\d+), column (\d+)/.exec(message);
  if (place) {
    const lines = text.split('\n').slice(0, Number(place[1]) - 1);
    const to = Math.min(
      text.length,
      lines.reduce((sum, line) => sum + line.length + 1, Number(place[2])),
    );
    return { from: Math.max(0, to - 1), to };
  }

  const propertyOf = (node: SyntaxNode, key: string): SyntaxNode | undefined =>
    node.getChildren('Property').find(({ from }) => text.startsWith(`"${key}"`, from));
  let [node] = valuesIn(jsonLanguage.parser.parse(text).topNode);
  if (!node) return { from: 0, to: 0 };
  const root = node;
  const path = /^([\w.[\]]+): /.exec(message)?.[1] ?? '';
  for (const step of path.match(/\w+/g) ?? []) {
    const holder: SyntaxNode | undefined = node.name === 'Array' ? node : propertyOf(node, step);
    node = (holder && valuesIn(holder)[holder === node ? Number(step) : 0]) ?? node;
  }

  const key = /unknown key "([^"]*)"/.exec(message)?.[1];
  const named = key === undefined ? undefined : propertyOf(node, key)?.firstChild;
  if (named) return { from: named.from, to: named.to };
  if (node !== root) return { from: node.from, to: node.to };

  // A repeated key is quoted, and a model's complaint starts with its file's name.
  const quoted =
    /^the key (".*") appears twice/.exec(message)?.[1] ?? `"${message.split(': ')[0]}"`;
  const from = text.lastIndexOf(quoted);
  return from < 0 ? { from: root.from, to: root.from + 1 } : { from, to: from + quoted.length };
}
