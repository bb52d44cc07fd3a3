// The micropolygon pipeline at 1280x720, beside ordinary triangles and beside itself.

import { callIn, withHostedPage } from '../host.js';

const SCENES = ['cad-part', 'terrain', 'hair'];
/** Each differs from the desktop preset in one thing. Reuse is off, except where it is measured. */
const VARIANTS = {
  desktop: {},
  gather: { mode: 'gather' },
  'no culling': { cull: false },
  'no sorting': { sort: false },
  'no merging': { merge: false },
  reuse: { reuse: true },
};

export async function micropolygons() {
  const [rows, figures] = [[], []];
  for (const scene of SCENES) {
    await withHostedPage('swiftshader', async (page) => {
      const measure = (name, ...args) =>
        callIn(page, 'bench/dicing-in-page.js', name, scene, ...args);
      let oursMs;
      for (const [variant, choices] of Object.entries(VARIANTS)) {
        console.error(`${scene}, ${variant}`);
        const measured = await measure('pipeline', { reuse: false, ...choices });
        oursMs ??= measured.frameMs;
        figures.push({ scene, variant, ...measured });
      }
      const peer = await measure('triangles');
      figures.push({ scene, variant: 'ordinary triangles', ...peer });
      figures.push({ scene, variant: 'simulator', ...(await measure('simulator')) });
      rows.push({
        scene,
        peer: 'ordinary triangles',
        ratio: peer.frameMs / oursMs,
        oursMs,
        peerMs: peer.frameMs,
      });
    });
  }
  return { rows, figures };
}

/** The dicing stage alone, with reuse beside without it. */
export function diceReuse() {
  return withHostedPage('swiftshader', async (page) => {
    const rows = [];
    for (const mode of ['scatter', 'gather']) {
      const measure = (reuse) =>
        callIn(page, 'bench/dicing-in-page.js', 'audited', 'terrain', {
          mode,
          reuse,
          size: [640, 360],
        });
      const [{ diceMs: peerMs }, { diceMs: oursMs, ...counts }] = [
        await measure(false),
        await measure(true),
      ];
      rows.push({ mode, peer: 'without reuse', ratio: peerMs / oursMs, oursMs, peerMs, ...counts });
    }
    return { rows };
  });
}
