// Refuses what the glTF library would misread, hang on or answer with a cryptic error.

import { Accessor, type GLTF, type JSONDocument } from '@gltf-transform/core';
import { InputError } from '../core/errors.ts';
import { MAX_FILE_BYTES } from './files.ts';

const MAX_NODE_DEPTH = 1000;

/** The library would take a missing mesh or attribute for none at all. */
function checkReferences(json: GLTF.IGLTF): void {
  const lists = {
    scene: json.scenes,
    node: json.nodes,
    mesh: json.meshes,
    skin: json.skins,
    material: json.materials,
    accessor: json.accessors,
    'buffer view': json.bufferViews,
    buffer: json.buffers,
  };
  const need = (path: string, kind: keyof typeof lists, index: number | undefined): void => {
    if (index !== undefined && !lists[kind]?.[index])
      throw new InputError(`${path}: there is no ${kind} ${index}`);
  };
  need('scene', 'scene', json.scene);
  json.scenes?.forEach(({ nodes = [] }, i) => {
    for (const node of nodes) need(`scenes[${i}].nodes`, 'node', node);
  });
  json.nodes?.forEach(({ mesh, skin, children = [] }, i) => {
    need(`nodes[${i}].mesh`, 'mesh', mesh);
    need(`nodes[${i}].skin`, 'skin', skin);
    for (const child of children) need(`nodes[${i}].children`, 'node', child);
  });
  json.meshes?.forEach(({ primitives = [] }, i) => {
    primitives.forEach(({ attributes = {}, indices, material }, k) => {
      const path = `meshes[${i}].primitives[${k}]`;
      need(`${path}.indices`, 'accessor', indices);
      need(`${path}.material`, 'material', material);
      for (const [name, index] of Object.entries(attributes))
        need(`${path}.attributes.${name}`, 'accessor', index);
    });
  });
  json.accessors?.forEach(({ bufferView }, i) => {
    need(`accessors[${i}].bufferView`, 'buffer view', bufferView);
  });
  json.bufferViews?.forEach(({ buffer, byteOffset = 0, byteLength }, i) => {
    need(`bufferViews[${i}].buffer`, 'buffer', buffer);
    if (byteOffset + byteLength > (json.buffers?.[buffer]?.byteLength ?? 0))
      throw new InputError(`bufferViews[${i}] reaches past its buffer`);
  });
}

/** The library would re-parent a shared node, and loop for ever on a cycle. */
function checkHierarchy(nodes: GLTF.INode[]): void {
  const parents = new Map<number, number>();
  nodes.forEach((node, index) => {
    for (const child of node.children ?? []) {
      if (parents.has(child)) throw new InputError(`nodes[${child}] has more than one parent`);
      parents.set(child, index);
    }
  });
  let level = [...nodes.keys()].filter((index) => !parents.has(index));
  let reached = 0;
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_NODE_DEPTH)
      throw new InputError(`nodes: nested deeper than the limit of ${MAX_NODE_DEPTH}`);
    reached += level.length;
    level = level.flatMap((index) => nodes[index]?.children ?? []);
  }
  if (reached < nodes.length) throw new InputError('nodes: the hierarchy has a cycle');
}

/** The library would read a short buffer's neighbours in memory, or zeros. */
function checkBuffers({ json, resources }: JSONDocument): void {
  json.buffers?.forEach((buffer, index) => {
    const bytes = resources[buffer.uri ?? (index === 0 ? '@glb.bin' : '')];
    if (bytes && bytes.length < buffer.byteLength) {
      throw new InputError(
        `buffers[${index}] is cut short: ${bytes.length} of ${buffer.byteLength} bytes`,
      );
    }
  });
}

/** The library would allocate whatever an accessor's count asks for. */
function checkAccessors({ accessors = [], bufferViews = [] }: GLTF.IGLTF): void {
  accessors.forEach(({ bufferView, byteOffset = 0, count, type, componentType }, index) => {
    const view = bufferView === undefined ? undefined : bufferViews[bufferView];
    const elementBytes = Accessor.getElementSize(type) * Accessor.getComponentSize(componentType);
    const end = byteOffset + (count - 1) * (view?.byteStride ?? elementBytes) + elementBytes;
    if (view && !(end <= view.byteLength))
      throw new InputError(`accessors[${index}] reaches past its buffer view`);
    if (end > MAX_FILE_BYTES)
      throw new InputError(
        `accessors[${index}] is larger than the limit of ${MAX_FILE_BYTES} bytes`,
      );
  });
}

export function checkGltf(file: JSONDocument): void {
  checkReferences(file.json);
  checkHierarchy(file.json.nodes ?? []);
  checkBuffers(file);
  checkAccessors(file.json);
}
