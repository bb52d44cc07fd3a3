import { type Content, html } from '../report/markup.ts';

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return find<Kind>(document, `#${id}`);
}

export function find<Kind extends Element = HTMLElement>(
  parent: ParentNode,
  selector: string,
): Kind {
  const found = parent.querySelector<Kind>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

const filledWith = new WeakMap<Element, string>();

/** Replaces an element's contents, unless that would change nothing and only lose the focus. */
export function fill(element: Element, content: Content): void {
  const { text } = html`${content}`;
  if (filledWith.get(element) !== text) element.innerHTML = text;
  filledWith.set(element, text);
}

export function create(content: Content): HTMLElement {
  const holder = document.createElement('div');
  fill(holder, content);
  return find(holder, '*');
}

export function onClick(id: string, act: () => unknown): void {
  byId(id).addEventListener('click', act);
}

export function download(name: string, contents: Blob): void {
  const link = Object.assign(document.createElement('a'), {
    href: URL.createObjectURL(contents),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
