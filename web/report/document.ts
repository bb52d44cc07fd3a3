import base from './base.css?raw';
import { base64 } from './files.ts';
import { type Content, html, Markup } from './markup.ts';
import layout from './report.css?raw';
import type { ReportHead } from './types.ts';

/** A whole HTML file that needs nothing beside it. */
export function htmlDocument(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(base + layout)}</style>
</head>
<body><main>${body}</main></body>
</html>
`.text;
}

export function pngFigure(caption: string, png: Uint8Array): Markup {
  return html`<figure><img alt="${caption}" src="data:image/png;base64,${base64(png)}"><figcaption>${caption}</figcaption></figure>`;
}

export function ranOn({ stack, browser }: ReportHead): string {
  return browser ? `Stack ${stack}, ${browser.name} ${browser.version}`.trim() : 'No browser ran';
}
