// `?regression=NAME` makes one small mistake in an engine's page, for `npm run bench -- regressions`.
//
// A table maps each name to an `edit` of the page's parts, and to the change that a right
// explanation lists first, under `webgl`, `webgpu` or both. That follows from what the edit does to
// the engine's calls: a `kind`, and patterns for the change's `name`, `before` and `after`.

export const query = () => new URLSearchParams(location.search);

export function plant(table, parts) {
  const name = query().get('regression');
  if (name === null) return;
  if (!Object.hasOwn(table, name))
    throw new Error(`no regression is called ${name}; there are: ${Object.keys(table).join(', ')}`);
  table[name].edit(parts);
}

/** For a change that is described alike on either API. */
export const onBoth = (first) => ({ webgl: first, webgpu: first });
