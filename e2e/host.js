// Serves the checkout on loopback, for pages that use the built library as a user's own would.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

const IMPORTS = {
  rasterproof: '/dist/lib/index.js',
  'rasterproof/three': '/dist/lib/three.js',
  three: '/node_modules/three/build/three.module.js',
  'three/webgpu': '/node_modules/three/build/three.webgpu.js',
  'three-mesh-bvh': '/node_modules/three-mesh-bvh/build/index.module.js',
};

/** Hands `work` the origin at which the checkout's files are served. */
export async function withCheckoutServed(work) {
  const server = createServer(sirv(ROOT, { dev: true }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await work(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

/** Hands `work` a blank page in which the packages above can be imported. */
export async function withPageIn(browser, work, imports = {}) {
  const files = sirv(ROOT, { dev: true });
  const server = createServer((request, response) => {
    response.setHeader('Cross-Origin-Opener-Policy', 'same-origin');
    response.setHeader('Cross-Origin-Embedder-Policy', 'require-corp');
    if (request.url !== '/') return files(request, response);
    response.setHeader('Content-Type', 'text/html');
    response.end(
      `<!doctype html><script type="importmap">${JSON.stringify({ imports: { ...IMPORTS, ...imports } })}</script>`,
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  let page;
  try {
    page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return await work(page);
  } finally {
    server.close().closeAllConnections();
    await page?.close();
  }
}

/** The same, in a browser of its own. */
export async function withHostedPage(stack, work) {
  const browser = await (await import('../dist/node/internals.js')).launchStack(stack);
  try {
    return await withPageIn(browser, work);
  } finally {
    await browser.close();
  }
}

/** Calls a function that a module under e2e/ exports, in the page. */
export function callIn(page, module, name, ...args) {
  return page.evaluate(
    async ([path, key, values]) => (await import(path))[key](...values),
    [`/e2e/${module}`, name, args],
  );
}
