// The numbers of a scene that have sliders. Each range is set around the value in `first`.

import type { Vec3 } from '../core/types.ts';
import type { Range } from './fields.tsx';
import {
  distanceToTarget,
  dolly,
  type EditableScene,
  type Motion,
  type SceneObject,
} from './scene-edits.ts';

/** A number in a scene. */
export interface Knob extends Range {
  label: string;
  get(scene: EditableScene): number | undefined;
  set(scene: EditableScene, value: number): void;
}

const DEFAULT_ALBEDO: Vec3 = [0.8, 0.8, 0.8];
const AXES = [0, 1, 2] as const;

function sizeOf({ scale = 1 }: SceneObject): number {
  return Math.max(...[scale].flat().map(Math.abs)) || 1;
}

export function objectKnobs(
  first: EditableScene,
  index: number,
): { shape: Knob[]; spring: Knob[] } {
  const of = (scene: EditableScene): SceneObject => scene.objects[index] ?? { shape: { type: '' } };
  const travel = Number((distanceToTarget(first.camera) / 16).toPrecision(2));
  const motionOf = (scene: EditableScene): Motion =>
    of(scene).motion ?? { mass: 1, stiffness: 4, scale: travel };
  const spring = (label: string, key: keyof Motion, range: Range): Knob => ({
    label,
    ...range,
    get: (scene) => motionOf(scene)[key] ?? 0,
    set(scene, value) {
      of(scene).motion = { ...motionOf(scene), [key]: value };
    },
  });
  const size: Knob = {
    label: 'Size',
    min: sizeOf(of(first)) / 10,
    max: sizeOf(of(first)) * 3,
    get: (scene) => sizeOf(of(scene)),
    set(scene, value) {
      const object = of(scene);
      const resized = (side: number): number =>
        Number((side * (value / sizeOf(object))).toPrecision(12));
      const { scale = 1 } = object;
      object.scale = typeof scale === 'number' ? resized(scale || 1) : (scale.map(resized) as Vec3);
    },
  };
  const albedo = AXES.map(
    (axis): Knob => ({
      label: `Albedo ${['red', 'green', 'blue'][axis]}`,
      min: 0,
      max: 1,
      get: (scene) => (of(scene).albedo ?? DEFAULT_ALBEDO)[axis],
      set(scene, value) {
        of(scene).albedo = (of(scene).albedo ?? DEFAULT_ALBEDO).with(axis, value) as Vec3;
      },
    }),
  );
  return {
    shape: [size, ...albedo],
    spring: [
      spring('Mass', 'mass', { min: 0.1, max: 10, step: 0.1 }),
      spring('Stiffness', 'stiffness', { min: 0, max: 100, step: 0.5 }),
      spring('Damping', 'damping', { min: 0, max: 5 }),
      spring('Displacement', 'displacement', { min: -2, max: 2 }),
    ],
  };
}

export function lightKnobs(first: EditableScene, index: number): Knob[] {
  const start = first.lights[index];
  if (!start) return [];
  const of = (scene: EditableScene): typeof start => scene.lights[index] ?? start;
  const reach = 1.5 * distanceToTarget(first.camera);
  const intensity: Knob = {
    label: 'Intensity',
    min: 0,
    max: 4 * start.intensity || reach ** 2,
    get: (scene) => of(scene).intensity,
    set(scene, value) {
      of(scene).intensity = value;
    },
  };
  const position = AXES.map(
    (axis): Knob => ({
      label: `Position ${'xyz'[axis]}`,
      min: start.position[axis] - reach,
      max: start.position[axis] + reach,
      get: (scene) => of(scene).position[axis],
      set(scene, value) {
        of(scene).position[axis] = value;
      },
    }),
  );
  return [intensity, ...position];
}

export function resolutionKnob({ size: [width, height] }: EditableScene): Knob {
  return {
    label: 'Resolution',
    min: 16,
    max: Math.max(1024, width),
    step: 1,
    get: (scene) => scene.size[0],
    set(scene, value) {
      scene.size = [value, Math.max(1, Math.round((value * height) / width))];
    },
  };
}

export function cameraKnobs({ camera: first }: EditableScene): Knob[] {
  const knob = (
    label: string,
    key: 'fovYDegrees' | 'halfHeight' | 'near' | 'far',
    range: Range,
  ): Knob => ({
    label,
    ...range,
    get: ({ camera }) => camera[key],
    set({ camera }, value) {
      camera[key] = value;
    },
  });
  const distance: Knob = {
    label: 'Distance',
    min: distanceToTarget(first) / 10,
    max: distanceToTarget(first) * 3,
    get: ({ camera }) => distanceToTarget(camera),
    set: ({ camera }, value) => dolly(camera, value, first),
  };
  const { near, far, halfHeight = 1 } = first;
  if (first.type === 'perspective') {
    return [
      distance,
      knob('Field of view', 'fovYDegrees', { min: 1, max: 150, step: 1 }),
      knob('Near', 'near', { min: near / 1000, max: far, logarithmic: true }),
      knob('Far', 'far', { min: near, max: far * 1000, logarithmic: true }),
    ];
  }
  return [
    distance,
    knob('Field of view', 'halfHeight', { min: halfHeight / 10, max: halfHeight * 3 }),
    knob('Near', 'near', { min: Math.min(0, near), max: far }),
    knob('Far', 'far', { min: near, max: near + 3 * (far - near) }),
  ];
}
