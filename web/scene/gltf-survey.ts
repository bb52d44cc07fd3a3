// Goes over a glTF file before its meshes are read, for what the library leaves to its caller.

import { type GLTF, type Node, Primitive } from '@gltf-transform/core';
import type { InstancedMesh } from '@gltf-transform/extensions';
import { type ReadFile, resolvePath, textOf } from './files.ts';
import type { GltfFile } from './gltf-io.ts';

/** Hides what the file hides, and keeps each matrix as it is written. Gives notes. */
export function settleNodes({ document, json }: GltfFile): string[] {
  const notes = new Set<string>();
  for (const [index, node] of document.getRoot().listNodes().entries()) {
    const { matrix, extensions } = json.nodes?.[index] ?? {};
    // The library takes a matrix apart, which loses a shear and gives NaN for a scale of 0.
    if (matrix) node.getMatrix = () => [...matrix] as ReturnType<Node['getMatrix']>;
    if ((extensions?.KHR_node_visibility as { visible?: boolean })?.visible !== false) continue;
    node.traverse((hidden) => hidden.setMesh(null));
    notes.add('Hidden nodes are left out.');
  }
  return [...notes];
}

function trianglesOf(primitive: Primitive, vertices: number): number {
  const corners = primitive.getIndices()?.getCount() ?? vertices;
  const mode = primitive.getMode();
  if (mode === Primitive.Mode.TRIANGLES) return Math.floor(corners / 3);
  const joined = mode === Primitive.Mode.TRIANGLE_STRIP || mode === Primitive.Mode.TRIANGLE_FAN;
  return joined ? Math.max(0, corners - 2) : 0;
}

/** Of all that these nodes and their descendants draw, before any of it is copied. */
export function sizeOf(roots: Node[]): { triangles: number; vertices: number } {
  const size = { triangles: 0, vertices: 0 };
  const add = (node: Node): void => {
    const instancing = node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
    const copies = instancing?.listAttributes()[0]?.getCount() ?? 1;
    for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
      const vertices = primitive.getAttribute('POSITION')?.getCount() ?? 0;
      const triangles = trianglesOf(primitive, vertices);
      size.triangles += copies * triangles;
      if (triangles > 0) size.vertices += copies * vertices;
    }
  };
  for (const root of roots) root.traverse(add);
  return size;
}

/** A note for each image file that is not beside the model. */
export function missingTextures(
  { images = [] }: GLTF.IGLTF,
  path: string,
  read: ReadFile,
): string[] {
  // The library has replaced each data URI with a name that starts with two underscores.
  const files = images.flatMap(({ uri }) =>
    !uri || /^(__|[a-z][a-z0-9+.-]+:)/i.test(uri) ? [] : uri,
  );
  const unescaped = (uri: string): string =>
    uri.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
      textOf(Uint8Array.from(escapes.slice(1).split('%'), (hex) => Number.parseInt(hex, 16))),
    );
  return files
    .filter((uri) => !read(resolvePath(path, unescaped(uri))))
    .map((uri) => `The texture "${uri}" is left out: no such file.`);
}
