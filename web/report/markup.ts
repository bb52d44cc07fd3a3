/** HTML, SVG or XML that is already safe to write. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | null | undefined | Content[];

function write(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(write).join('');
  if (content === false || content === null || content === undefined) return '';
  // XML cannot hold most control characters even as references.
  return String(content)
    .replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template whose values are written as text, unless they are Markup themselves. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + write(values[index])).join(''));
}

/** The first cell of each row heads it. A table wider than its place scrolls. */
export function table(label: string, head: Content[], rows: Content[][]): Markup {
  const row = ([first, ...rest]: Content[]): Markup =>
    html`<tr><th scope="row">${first}</th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  const columns = head.map((cell) => html`<th scope="col">${cell}</th>`);
  return html`<div class="table" role="group" aria-label="${label}" tabindex="0"><table>
    ${head.length > 0 && html`<thead><tr>${columns}</tr></thead>`}<tbody>${rows.map(row)}</tbody>
  </table></div>`;
}
