// Sliders and the mouse change a scene by editing its JSON, so the text is always the whole scene.

import type { Camera, SceneSummary, Vec3 } from '../core/types.ts';
import type { PageStore, State } from './state.ts';

export interface Motion {
  mass: number;
  stiffness: number;
  damping?: number;
  displacement?: number;
  scale?: number;
}

export interface SceneObject {
  name?: string;
  shape: { type: string };
  scale?: number | Vec3;
  albedo?: Vec3;
  motion?: Motion;
}

/** The keys of a scene that are edited here. */
export interface EditableScene {
  size: [number, number];
  camera: Camera;
  lights: SceneSummary['lights'];
  objects: SceneObject[];
}

/** What the file left to be chosen is written out, so that the framing does not follow an edit. */
export function editableScene({ json, summary }: State): EditableScene | undefined {
  if (!summary?.camera) return undefined;
  const { width, height, camera, lights } = structuredClone(summary);
  try {
    const scene = JSON.parse(json);
    scene.size ??= [width, height];
    scene.camera ??= camera;
    scene.lights ??= lights;
    return scene;
  } catch {
    return undefined; // the editor holds text that the core has yet to refuse
  }
}

/** With lists of numbers on one line. */
export function sceneText(scene: unknown): string {
  return JSON.stringify(scene, null, 2).replace(
    /\[\n([-+.\de,\s]+)\]/g,
    (_, numbers: string) => `[${numbers.trim().replace(/\s+/g, ' ')}]`,
  );
}

export function editScene(store: PageStore, edit: (scene: EditableScene) => void): void {
  const scene = editableScene(store.state);
  if (!scene) return;
  edit(scene);
  store.set({ json: sceneText(scene) });
}

/** The object that the sliders start with. The text may be one that the core refuses. */
export function firstMovingObject(json: string): number {
  try {
    const { objects }: EditableScene = JSON.parse(json);
    return Math.max(
      0,
      objects.findIndex(({ motion }) => motion),
    );
  } catch {
    return 0;
  }
}

export function distanceToTarget({ eye, target }: Camera): number {
  return Math.hypot(...mix(1, eye, -1, target));
}

function mix(s: number, a: Vec3, t: number, b: Vec3): Vec3 {
  return [s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]];
}

function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

function unit(a: Vec3): Vec3 {
  return mix(1 / Math.hypot(...a), a, 0, a);
}

/** Swings the eye around the target, stopping short of the poles. Angles are in radians. */
export function orbit(camera: Camera, around: number, upwards: number): void {
  const up = unit(camera.up ?? [0, 1, 0]);
  const distance = distanceToTarget(camera);
  if (distance === 0) return;
  const back = unit(mix(1, camera.eye, -1, camera.target));
  const right = unit(cross(up, back));
  const level = mix(Math.cos(around), cross(right, up), Math.sin(around), right);
  const height = Math.asin(back[0] * up[0] + back[1] * up[1] + back[2] * up[2]);
  const pitch = Math.max(-1.55, Math.min(1.55, height + upwards));
  const offset = mix(distance * Math.cos(pitch), level, distance * Math.sin(pitch), up);
  placeEye(camera, offset);
}

/** Moves the eye along its line of sight. An eye that is at its target takes the line of `first`. */
export function dolly(camera: Camera, distance: number, first: Camera): void {
  const { eye, target } = distanceToTarget(camera) > 0 ? camera : first;
  const back = unit(mix(1, eye, -1, target));
  placeEye(camera, mix(Math.max(0, distance), back, 0, back), 9);
}

function placeEye(camera: Camera, offset: Vec3, digits = 6): void {
  const decimals = Math.min(
    100,
    Math.max(0, digits - 1 - Math.floor(Math.log10(Math.hypot(...offset)))),
  );
  camera.eye = mix(1, camera.target, 1, offset).map((value) =>
    Number(value.toFixed(decimals)),
  ) as Vec3;
}
