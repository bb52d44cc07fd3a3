// A three.js scene as a capture's draws.

import {
  BackSide,
  type BufferAttribute,
  type BufferGeometry,
  type Camera,
  DoubleSide,
  type InstancedMesh,
  type InterleavedBufferAttribute,
  LessDepth,
  LessEqualDepth,
  type Material,
  Matrix4,
  type Mesh,
  type Object3D,
  REVISION,
} from 'three';
import type { CaptureDraw, Skipped } from '../../pipeline/capture.ts';

/** A mesh's triangles that have one material. Its instances take consecutive ids. */
export interface Part {
  material: Material;
  firstId: number;
}

/** Where renderers and releases draw the same scene differently. */
export interface Habits {
  /** Any mesh is repeated `count` times, and not only an InstancedMesh. */
  obeysCount: boolean;
  /** The front is turned around for a mirrored object. */
  turnsMirrored: boolean;
}

export interface SceneModel {
  draws: CaptureDraw[];
  parts: Map<Mesh, Part[]>;
  /** What must not be drawn while the ids are. */
  hidden: Object3D[];
  skipped: Skipped[];
  /** Groups whose draws the renderer records once and then repeats. */
  bundles: Object3D[];
  /** The name of the object behind each id. */
  objects: Record<number, string>;
  notes: string[];
}

/** Keys that, where they are set, have three.js draw something other than the plain triangles. */
const OBJECT_OBSTACLES = {
  isSkinnedMesh: 'it is skinned',
  isBatchedMesh: 'it is a BatchedMesh',
  isLine: 'it is drawn as lines',
  isPoints: 'it is drawn as points',
  isSprite: 'it is a sprite',
};
const MATERIAL_OBSTACLES = {
  isShaderMaterial: 'its material has a vertex shader of its own',
  positionNode: 'its material moves vertices',
  vertexNode: 'its material moves vertices',
  geometryNode: 'its material moves vertices',
  displacementMap: 'its material moves vertices',
  depthNode: 'its material writes its own depth',
  wireframe: 'it is drawn as a wireframe',
  alphaTest: 'its material discards fragments',
  alphaTestNode: 'its material discards fragments by an alphaTestNode',
  alphaHash: 'its material discards fragments',
  maskNode: 'its material discards fragments',
  stencilWrite: 'its material uses the stencil',
  polygonOffset: 'its material offsets its depth',
};

function obstacleIn(thing: object, obstacles: Record<string, string>): string | undefined {
  return Object.entries(obstacles).find(([key]) => Reflect.get(thing, key))?.[1];
}

/** Whether the app has replaced a method that three.js calls, on the object or in a subclass. */
function hasCallback(thing: object, name: string): boolean {
  const owners: object[] = [];
  for (let each = thing; each; each = Object.getPrototypeOf(each)) {
    if (Object.hasOwn(each, name)) owners.push(each);
  }
  const [first = thing, last = thing] = [owners[0], owners.at(-1)];
  return Reflect.get(first, name) !== (last === thing ? undefined : Reflect.get(last, name));
}

function materialObstacle(material: Material | undefined): string | undefined {
  if (!material) return 'it lacks a material';
  if (material.clippingPlanes?.length) return 'its material has clipping planes';
  const usualTest =
    material.depthTest &&
    (material.depthFunc === LessEqualDepth || material.depthFunc === LessDepth);
  if (!usualTest) return 'its material has no depth test, or an unusual one';
  if (!material.depthWrite || !material.colorWrite)
    return 'its material does not write both depth and colour';
  if (hasCallback(material, 'onBeforeCompile')) return "its material's shader is edited";
  if (hasCallback(material, 'onBeforeRender'))
    return 'its material has an onBeforeRender, which may change what is drawn';
  return obstacleIn(material, MATERIAL_OBSTACLES);
}

function notFiniteIn(mesh: Mesh | InstancedMesh): string | undefined {
  if (!mesh.matrixWorld.elements.every(Number.isFinite))
    return "its transform, or an ancestor's, is not finite";
  if (!mesh.isMesh) return undefined;
  if ('isInstancedMesh' in mesh) {
    const at = mesh.instanceMatrix.array
      .subarray(0, 16 * mesh.count)
      .findIndex((value) => !Number.isFinite(value));
    if (at >= 0) return `the matrix of its instance ${Math.floor(at / 16)} is not finite`;
  }
  const attribute = mesh.geometry.attributes.position;
  const finite =
    !attribute?.array ||
    attribute.array.every(Number.isFinite) ||
    positionsOf(attribute).every(Number.isFinite);
  return finite ? undefined : 'its positions are not finite';
}

function obstacleOf(mesh: Mesh | InstancedMesh, { obeysCount }: Habits): string | undefined {
  const { geometry } = mesh;
  let clipped = false;
  mesh.traverseAncestors((ancestor) => {
    clipped ||= Reflect.get(ancestor, 'isClippingGroup') && Reflect.get(ancestor, 'enabled');
  });
  if (clipped) return 'it is in a ClippingGroup';
  if (
    geometry.morphAttributes.position &&
    (mesh.morphTargetInfluences?.some(Boolean) || Reflect.get(mesh, 'morphTexture'))
  )
    return 'it is morphed';
  if (Reflect.get(geometry, 'isInstancedBufferGeometry'))
    return 'its geometry is instanced by a shader';
  if (!geometry.attributes.position?.array) return 'its positions are not in memory';
  const kind = obstacleIn(mesh, OBJECT_OBSTACLES);
  if (kind) return kind;
  if ('isInstancedMesh' in mesh) {
    if (mesh.count > mesh.instanceMatrix.count) return 'its count is more than it has matrices for';
  } else if (obeysCount && (mesh.count ?? 1) !== 1) {
    return `its count is ${mesh.count}, and only an InstancedMesh's is modelled`;
  }
  if (hasCallback(mesh, 'onBeforeRender'))
    return 'it has an onBeforeRender, which may change what is drawn';
  return [mesh.material].flat().map(materialObstacle).find(Boolean);
}

export function nameOf(object: Object3D): string {
  return object.name || `${object.type} ${object.id}`;
}

/** As the vertex shader gets them, however they are stored. */
function positionsOf(attribute: BufferAttribute | InterleavedBufferAttribute): Float32Array {
  const positions = new Float32Array(3 * attribute.count);
  for (let i = 0; i < attribute.count; i++) {
    positions.set(
      [attribute.getX(i), attribute.getY(i), attribute.itemSize > 2 ? attribute.getZ(i) : 0],
      3 * i,
    );
  }
  return positions;
}

/** A group's share of the draw range, in whole triangles. */
function indicesOf(
  { index, attributes, drawRange }: BufferGeometry,
  group: { start: number; count: number },
): Uint32Array {
  const start = Math.max(0, drawRange.start, group.start);
  const end = Math.min(
    (index ?? attributes.position)?.count ?? 0,
    drawRange.start + drawRange.count,
    group.start + group.count,
  );
  const length = Math.max(0, 3 * Math.floor((end - start) / 3));
  return Uint32Array.from({ length }, (_, i) => (index ? index.getX(start + i) : start + i));
}

function cullOf({ side }: Material, isTurned: boolean): CaptureDraw['cull'] {
  if (side === DoubleSide) return 'none';
  return (side === BackSide) === isTurned ? 'back' : 'front';
}

function modelMatricesOf(mesh: Mesh | InstancedMesh): number[][] {
  if (!('isInstancedMesh' in mesh)) return [mesh.matrixWorld.toArray()];
  return Array.from({ length: mesh.count }, (_, index) => {
    const instance = new Matrix4();
    mesh.getMatrixAt(index, instance);
    return instance.premultiply(mesh.matrixWorld).toArray();
  });
}

function addMesh(model: SceneModel, mesh: Mesh, positions: Float32Array, habits: Habits): void {
  const { geometry, material } = mesh;
  // No release turns the front around for a mirrored instance or camera.
  const isMirrored = mesh.matrixWorld.determinant() < 0;
  if (isMirrored && !habits.turnsMirrored)
    model.notes.push(
      `${nameOf(mesh)} is mirrored, and three.js r${REVISION} draws it inside out on WebGPU, as the reference does. A newer release mends that.`,
    );
  const matrices = modelMatricesOf(mesh);
  const groups = Array.isArray(material)
    ? geometry.groups
    : [{ start: 0, count: Number.POSITIVE_INFINITY, materialIndex: 0 }];
  let nextId = Math.max(0, ...model.draws.slice(-1).map(({ id }) => id)) + 1;
  const parts = [material].flat().map((own, materialIndex): Part => {
    const firstId = nextId;
    nextId += matrices.length;
    for (const group of own.visible
      ? groups.filter((candidate) => candidate.materialIndex === materialIndex)
      : []) {
      const indices = indicesOf(geometry, group);
      matrices.forEach((matrix, instance) => {
        const name = nameOf(mesh) + ('isInstancedMesh' in mesh ? `, instance ${instance}` : '');
        model.draws.push({
          id: firstId + instance,
          positions,
          indices,
          model: matrix,
          cull: cullOf(own, isMirrored && habits.turnsMirrored),
          name,
        });
        model.objects[firstId + instance] = name;
      });
    }
    return { material: own, firstId };
  });
  model.parts.set(mesh, parts);
}

/** World matrices and levels of detail must be up to date. */
export function modelOf(scene: Object3D, camera: Camera, habits: Habits): SceneModel {
  const model: SceneModel = {
    draws: [],
    parts: new Map(),
    hidden: [],
    skipped: [],
    bundles: [],
    objects: {},
    notes: [],
  };
  const positions = new Map<BufferGeometry, Float32Array>();
  if (hasCallback(scene, 'onBeforeRender') && !('geometry' in scene))
    model.skipped.push({
      object: "the scene's onBeforeRender",
      reason: 'it may change what is drawn',
    });
  scene.traverseVisible((object) => {
    // In r167 any static object is one.
    if ('isBundleGroup' in object || (REVISION === '167' && Reflect.get(object, 'static')))
      model.bundles.push(object);
    if (!('geometry' in object) || !object.layers.test(camera.layers)) return;
    const mesh = object as Mesh;
    const notFinite = notFiniteIn(mesh);
    const reason = notFinite ?? obstacleOf(mesh, habits);
    const attribute = mesh.geometry.attributes.position;
    if (reason || !attribute) {
      model.hidden.push(object);
      model.skipped.push({
        object: nameOf(object),
        reason: reason ?? '',
        ...(notFinite && { notFinite: true }),
      });
      return;
    }
    const shared = positions.get(mesh.geometry) ?? positionsOf(attribute);
    positions.set(mesh.geometry, shared);
    addMesh(model, mesh, shared, habits);
  });
  return model;
}
