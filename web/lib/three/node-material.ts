// The id pass's material for a WebGPURenderer. It imports nothing from three/webgpu, which releases
// before r167 lack, so that a bundler would refuse the whole adapter there. The renderer turns a
// plain material into a node material with all its properties, and hands this one its nodes.

import { type Material, MeshBasicMaterial, NoBlending } from 'three';

interface Builder {
  getType(type: string): string;
  getFragCoord(): string;
  getInstanceIndex(): string;
}

interface ShaderNode {
  a: ShaderNode;
  add(other: ShaderNode): ShaderNode;
  toFloat(): ShaderNode;
  /** The second is its name before r173. */
  toVarying?(): ShaderNode;
  varying(): ShaderNode;
  build(builder: Builder, type: string): string;
}

/** A node of the same family as `relative`, whose shader code comes from `generate`. */
function nodeLike(
  relative: ShaderNode,
  type: string,
  generate: (builder: Builder) => string,
): ShaderNode {
  let base = Object.getPrototypeOf(relative);
  while ('build' in Object.getPrototypeOf(base)) base = Object.getPrototypeOf(base);
  return Object.assign(new base.constructor(type), { generate });
}

/** The material's opacity is its first id. */
function setupOutput(_: Builder, color: ShaderNode): ShaderNode {
  const instance = Object.assign(color.toVarying?.() ?? color.varying(), {
    node: nodeLike(color, 'uint', (builder) => builder.getInstanceIndex()),
  });
  const id = color.a.add(instance.toFloat());
  const output = nodeLike(color, 'vec4', (builder) => {
    // TSL's own depth is computed again from the view position.
    const windowDepth = builder.getFragCoord().replace(/(\.xyz?)?$/, '.z');
    return `${builder.getType('vec4')}(${id.build(builder, 'float')}, ${windowDepth}, 0.0, 1.0)`;
  });
  // A node's inputs are those of its properties that are nodes.
  return Object.assign(output, { input: id });
}

export function nodeIdMaterial(firstId: number): Material {
  return Object.assign(
    new MeshBasicMaterial({ opacity: firstId, blending: NoBlending, fog: false }),
    {
      setupOutput,
      customProgramCacheKey: () => 'rasterproof ids',
    },
  );
}
