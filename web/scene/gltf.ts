// Hands each primitive of a glTF file's default scene to the core.

import { type Accessor, type GLTF, type Node, Primitive } from '@gltf-transform/core';
import type { InstancedMesh, PBRSpecularGlossiness } from '@gltf-transform/extensions';
import { type Model, withCore } from '../core/core.ts';
import { InputError, inPlace } from '../core/errors.ts';
import type { ReadFile } from './files.ts';
import { GltfFinishes } from './gltf-finish.ts';
import { type GltfFile, openGltf } from './gltf-io.ts';
import { missingTextures, settleNodes, sizeOf } from './gltf-survey.ts';

const MAX_INSTANCES = 1_000_000;

const TRIANGLE_MODES = [
  Primitive.Mode.TRIANGLES,
  Primitive.Mode.TRIANGLE_STRIP,
  Primitive.Mode.TRIANGLE_FAN,
];

/** The elements of each accessor side by side, with normalized integers turned into fractions. */
function floatsOf(...accessors: (Accessor | null)[]): Float32Array | undefined {
  const given = accessors.filter((accessor) => accessor !== null);
  const [first] = given;
  if (!first) return undefined;
  const size = first.getElementSize();
  const values = new Float32Array(first.getCount() * size * given.length);
  const element: number[] = [];
  given.forEach((accessor, set) => {
    for (let i = 0; i < first.getCount(); i++) {
      values.set(accessor.getElement(i, element), (i * given.length + set) * size);
    }
  });
  return values;
}

function skinOf(node: Node, primitive: Primitive): object {
  const skin = node.getSkin();
  if (!skin || !primitive.getAttribute('JOINTS_0')) return {};
  const sets = (name: string): Float32Array | undefined =>
    floatsOf(primitive.getAttribute(`${name}_0`), primitive.getAttribute(`${name}_1`));
  return {
    jointMatrices: skin.listJoints().flatMap((joint) => joint.getWorldMatrix()),
    inverseBindMatrices: floatsOf(skin.getInverseBindMatrices()),
    joints: sets('JOINTS'),
    weights: sets('WEIGHTS'),
  };
}

/** One world matrix for each time that the node's mesh is drawn. */
function placementsOf({ document }: GltfFile, node: Node): number[][] {
  const instancing = node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
  const count = instancing?.listAttributes()[0]?.getCount();
  if (!instancing || count === undefined) return [node.getWorldMatrix()];

  if (count > MAX_INSTANCES)
    throw new InputError(
      `node "${node.getName()}": more instances than the limit of ${MAX_INSTANCES}`,
    );
  const instance = document.createNode();
  node.addChild(instance);
  const matrices = Array.from({ length: count }, (_, i) => {
    const value = <T extends number[]>(name: string, usual: T): T =>
      instancing.getAttribute(name)?.getElement(i, usual) ?? usual;
    return instance
      .setTranslation(value('TRANSLATION', [0, 0, 0]))
      .setRotation(value('ROTATION', [0, 0, 0, 1]))
      .setScale(value('SCALE', [1, 1, 1]))
      .getWorldMatrix();
  });
  instance.dispose();
  return matrices;
}

function addPrimitive(
  model: Model,
  node: Node,
  primitive: Primitive,
  placements: number[][],
  finishes: GltfFinishes,
): void {
  const positions = floatsOf(primitive.getAttribute('POSITION'));
  if (!TRIANGLE_MODES.includes(primitive.getMode())) model.note('Lines and points are left out.');
  if (!TRIANGLE_MODES.includes(primitive.getMode()) || !positions) return;
  if (primitive.listTargets().length > 0)
    model.note('Morph targets are left out: the rest pose is drawn.');

  const material = primitive.getMaterial();
  const glossy = material?.getExtension<PBRSpecularGlossiness>(
    'KHR_materials_pbrSpecularGlossiness',
  );
  const { coordinates, ...finish } = finishes.of(primitive);
  const decoded = {
    ...finish,
    uvs: coordinates?.getElementSize() === 2 ? floatsOf(coordinates) : undefined,
    mode: primitive.getMode(),
    positions,
    normals: floatsOf(primitive.getAttribute('NORMAL')),
    colors: floatsOf(primitive.getAttribute('COLOR_0')),
    indices: primitive.getIndices()?.getArray() ?? undefined,
    baseColor: glossy?.getDiffuseFactor() ?? material?.getBaseColorFactor() ?? [1, 1, 1, 1],
    doubleSided: material?.getDoubleSided() ?? false,
    unlit: Boolean(material?.getExtension('KHR_materials_unlit')),
    ...skinOf(node, primitive),
  };
  for (const worldMatrix of placements) model.addGltfPrimitive({ ...decoded, worldMatrix });
}

async function addMeshOf(
  node: Node,
  file: GltfFile,
  model: Model,
  finishes: GltfFinishes,
): Promise<void> {
  const mesh = node.getMesh();
  if (!mesh) return;
  const placements = placementsOf(file, node);
  for (const [index, primitive] of mesh.listPrimitives().entries()) {
    await inPlace(`mesh "${mesh.getName()}", primitive ${index}`, () =>
      withCore(() => addPrimitive(model, node, primitive, placements, finishes)),
    );
  }
}

function notesOn(json: GLTF.IGLTF): string[] {
  const materials = json.materials ?? [];
  const leftOut: [unknown, string][] = [
    [json.animations?.length, 'Animations are left out.'],
    [json.skins?.length, 'Skins are drawn in their rest pose.'],
    [json.cameras?.length, "The file's cameras are left out."],
    [json.extensionsUsed?.includes('KHR_lights_punctual'), "The file's lights are left out."],
    [
      materials.length,
      'Of each material, only the base colour, its texture, the alpha mode and the sides are used.',
    ],
    [(json.scenes?.length ?? 0) > 1, 'Only the default scene is drawn.'],
  ];
  return leftOut.filter(([holds]) => holds).map(([, note]) => note);
}

/** The caller deletes the model. */
export async function readGltf(path: string, read: ReadFile): Promise<Model> {
  const file = await openGltf(path, read);
  const root = file.document.getRoot();
  const scene = root.getDefaultScene() ?? root.listScenes()[0];
  const nodes = scene?.listChildren() ?? root.listNodes().filter((node) => !node.getParentNode());

  return withCore(async (core, own) => {
    const notes = [...settleNodes(file), ...missingTextures(file.json, path, read)];
    const { triangles, vertices } = sizeOf(nodes);
    core.checkTriangleCount(triangles);
    core.checkVertexCount(vertices);
    const model = own(new core.Model());
    for (const note of notes) model.note(note);
    for (const note of notesOn(file.json)) model.note(note);
    const finishes = new GltfFinishes(file, model);
    const waiting = nodes.toReversed();
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      await addMeshOf(node, file, model, finishes);
      for (const child of node.listChildren().toReversed()) waiting.push(child);
    }
    if (model.isEmpty()) throw new InputError('the scene has no triangles');
    return model.clone();
  });
}
