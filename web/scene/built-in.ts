import { baseNameOf, type SceneFiles } from './files.ts';

const texts = import.meta.glob<string>(['../../scenes/*.{json,txt}', '!**/*.schema.json'], {
  query: '?raw',
  import: 'default',
  eager: true,
});

export const FIRST_SCENE = 'two-boxes';

/** The built-in suite by name, with the first scene first. */
export const BUILT_IN_SCENES: ReadonlyMap<string, SceneFiles> = new Map(
  Object.entries(texts)
    .map(([path, text]): [string, SceneFiles] => {
      const entry = baseNameOf(path);
      const files = new Map([[entry, new TextEncoder().encode(text)]]);
      return [entry.replace(/\.\w+$/, ''), { entry, files }];
    })
    .sort(([a], [b]) => Number(b === FIRST_SCENE) - Number(a === FIRST_SCENE)),
);
