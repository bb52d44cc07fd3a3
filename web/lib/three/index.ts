// Checks what three.js draws of a scene.

import {
  type Camera,
  Color,
  type LOD,
  type Material,
  Matrix4,
  type Object3D,
  REVISION,
  Vector2,
  Vector4,
  type WebGLRenderer,
  WebGPUCoordinateSystem,
} from 'three';
import { InputError } from '../../core/errors.ts';
import type { Size } from '../../core/types.ts';
import type { Capture, CheckOptions, CheckResult, Skipped } from '../../pipeline/capture.ts';
import { CHECK_RULES, check } from '../check.ts';
import { checkOptions, wholeFrom } from '../options.ts';
import { idOf } from '../read-back.ts';
import { modelOf, nameOf, type SceneModel } from './model.ts';
import { type AnyRenderer, type IdPass, idPassFor } from './renderers.ts';

export type { Skipped };

/** The size is the renderer's drawing buffer's unless given. */
export type ThreeOptions = Partial<Size> & Pick<Capture, 'profile' | 'name'>;

export interface ThreeResult extends CheckResult {
  capture: Capture;
  /** What cannot be modelled, and was neither drawn nor judged. */
  skipped: Skipped[];
  /** The name of the object behind each id. */
  objects: Record<number, string>;
}

/** Draws the ids, and leaves the renderer and the scene as they were. Nothing here waits. */
function drawIds(
  either: AnyRenderer,
  scene: Object3D,
  camera: Camera,
  model: SceneModel,
  pass: IdPass,
  made: Material[],
): void {
  const renderer = either as WebGLRenderer; // all that is used of it, both have
  const restores: (() => void)[] = [];
  const override = (holder: object | undefined, values: Record<string, unknown>): void => {
    for (const [key, value] of Object.entries(values)) {
      if (!holder || !(key in holder)) continue;
      const before: unknown = Reflect.get(holder, key);
      restores.push(() => Reflect.set(holder, key, before));
      Reflect.set(holder, key, value);
    }
  };
  const target = [
    renderer.getRenderTarget(),
    renderer.getActiveCubeFace(),
    renderer.getActiveMipmapLevel(),
  ] as const;
  const clear = [renderer.getClearColor(new Color()), renderer.getClearAlpha()] as const;
  restores.push(() => {
    renderer.setRenderTarget(...target);
    renderer.setClearColor(...clear);
  });

  try {
    override(scene, {
      background: null,
      backgroundNode: null,
      overrideMaterial: null,
      fog: null,
      fogNode: null,
      onBeforeRender() {},
      onAfterRender() {},
    });
    override(renderer, {
      autoClear: true,
      autoClearColor: true,
      autoClearDepth: true,
      clippingPlanes: [],
    });
    override(renderer.shadowMap, { enabled: false });
    override(renderer.xr, { enabled: false });
    if ('getMRT' in either) {
      const outputs = either.getMRT();
      restores.push(() => either.setMRT(outputs));
      either.setMRT(null);
    }
    // A bundle would be repeated with its own materials, or else be recorded with ours.
    for (const group of model.bundles) override(group, { isBundleGroup: false, static: false });
    // Unlike `visible`, an object's layers do not hide its children.
    for (const object of model.hidden) override(object.layers, { mask: 0 });
    for (const [mesh, parts] of model.parts) {
      const materials = parts.map(({ material: { side, visible }, firstId }) =>
        Object.assign(pass.material(firstId), { side, visible }),
      );
      made.push(...materials);
      override(mesh, {
        material: Array.isArray(mesh.material) ? materials : materials[0],
        onAfterRender() {},
      });
    }
    renderer.setRenderTarget(pass.target as Parameters<WebGLRenderer['setRenderTarget']>[0]);
    renderer.setClearColor(0, 0);
    renderer.render(scene, camera);
  } finally {
    for (const restore of restores.reverse()) restore();
  }
}

/** The ids are drawn to a whole target of their own, without these. */
function rendererNotes(renderer: AnyRenderer): string[] {
  const { width, height } = renderer.getSize(new Vector2());
  const settings = {
    'clipping planes': 'clippingPlanes' in renderer && renderer.clippingPlanes.length > 0,
    viewport: !renderer.getViewport(new Vector4()).equals(new Vector4(0, 0, width, height)),
    'scissor test': renderer.getScissorTest(),
  };
  return Object.entries(settings).flatMap(([name, set]) =>
    set ? `The renderer's ${name} had no part in the frame that was judged.` : [],
  );
}

/** In the API's usual clip space, with near at its low end. */
function viewProjectionOf(camera: Camera, { api, reversedDepth }: IdPass): number[] {
  const depthRow = (ofZ: number, ofW: number): Matrix4 =>
    new Matrix4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, ofZ, ofW, 0, 0, 0, 1);
  const matrix = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
  if (reversedDepth) matrix.premultiply(depthRow(-1, 1));
  const zeroToOne = reversedDepth || camera.coordinateSystem === WebGPUCoordinateSystem;
  if (zeroToOne && api === 'webgl2') matrix.premultiply(depthRow(2, -1));
  return matrix.toArray();
}

async function captureWithModel(
  renderer: AnyRenderer,
  scene: Object3D,
  camera: Camera,
  options: ThreeOptions,
): Promise<{ capture: Capture; model: SceneModel }> {
  if (!renderer?.getDrawingBufferSize)
    throw new InputError('renderer: must be a WebGLRenderer or a WebGPURenderer');
  if (!scene?.isObject3D) throw new InputError('scene: must be a three.js scene');
  if (!camera?.isCamera || 'isArrayCamera' in camera)
    throw new InputError('camera: must be a single three.js camera');
  checkOptions<ThreeOptions & CheckOptions>('rasterproof/three', options, {
    width: wholeFrom(1),
    height: wholeFrom(1),
    profile: [(value) => value === Object(value), 'what calibrate() resolves to'],
    name: [(value) => typeof value === 'string', 'text'],
    ...CHECK_RULES,
  });
  const drawingBuffer = renderer.getDrawingBufferSize(new Vector2());
  const { width = drawingBuffer.width, height = drawingBuffer.height, profile, name } = options;
  const pass = await idPassFor(renderer, { width, height });
  const made: Material[] = [];
  try {
    if (scene.matrixWorldAutoUpdate) scene.updateMatrixWorld();
    if (!camera.parent && camera.matrixWorldAutoUpdate) camera.updateMatrixWorld();
    scene.traverse(
      (object) => 'isLOD' in object && (object as LOD).autoUpdate && (object as LOD).update(camera),
    );
    const model = modelOf(scene, camera, pass);
    drawIds(renderer, scene, camera, model, pass, made);
    // Drawing may have moved the camera to the renderer's own clip space.
    const viewProjection = viewProjectionOf(camera, pass);
    if (!viewProjection.every(Number.isFinite))
      throw new InputError(
        `camera: the transform or the projection of ${nameOf(camera)} is not finite`,
      );
    if (pass.reversedDepth && !camera.reversedDepth)
      throw new Error(
        `reversed depth cannot be checked with three.js r${REVISION}; use r180 or newer`,
      );

    const texels = await pass.read();
    const pixels = { length: width * height };
    const ids = Uint32Array.from(pixels, (_, i) => idOf(texels[4 * i] ?? Number.NaN));
    const depth = Float32Array.from(ids, (id, i) => {
      const drawn = texels[4 * i + 1] ?? Number.NaN;
      return id === 0 ? 1 : pass.reversedDepth ? 1 - drawn : drawn;
    });
    const notes = [
      ...rendererNotes(renderer),
      ...model.notes,
      ...model.bundles.map(
        (group) =>
          `The BundleGroup ${nameOf(group)} was drawn afresh, so a stale bundle would not show.`,
      ),
    ];
    const capture: Capture = {
      api: pass.api,
      width,
      height,
      viewProjection,
      draws: model.draws,
      depthCompare: 'less-equal',
      depthFormat: 'unorm24',
      frame: { ids, depth },
      profile,
      name,
      skipped: model.skipped,
      notes,
    };
    return { capture, model };
  } finally {
    for (const resource of [pass.target, ...made]) resource.dispose();
  }
}

/** Draws ids and depth through the renderer. The capture is plain data, and can leave the page. */
export async function captureThree(
  renderer: AnyRenderer,
  scene: Object3D,
  camera: Camera,
  options: ThreeOptions = {},
): Promise<Capture> {
  return (await captureWithModel(renderer, scene, camera, options)).capture;
}

/** Draws ids and depth through the renderer, and checks them. */
export async function checkThree(
  renderer: AnyRenderer,
  scene: Object3D,
  camera: Camera,
  options: ThreeOptions & CheckOptions = {},
): Promise<ThreeResult> {
  const { capture, model } = await captureWithModel(renderer, scene, camera, options);
  return {
    ...(await check(capture, { sensitivity: options.sensitivity, images: options.images })),
    capture,
    skipped: model.skipped,
    objects: model.objects,
  };
}
