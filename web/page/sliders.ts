// The panel of sliders for the scene and the reference.

import type { Vec3 } from '../core/types.ts';
import { html } from '../report/markup.ts';
import { type Control, menu, type Range, slider } from './controls.ts';
import { byId, create } from './dom.ts';
import type { ReferenceSettings } from './engine/protocol.ts';
import {
  distanceToTarget,
  type EditableScene,
  editableScene,
  editScene,
  type Motion,
  type SceneObject,
} from './scene-edits.ts';
import { activeApi, type PageStore, type State } from './state.ts';

/** A number in a scene. */
interface Knob extends Range {
  label: string;
  get(scene: EditableScene): number | undefined;
  set(scene: EditableScene, value: number): void;
}

const DEFAULT_ALBEDO: Vec3 = [0.8, 0.8, 0.8];
const AXES = [0, 1, 2] as const;
const DEFAULT_SUBPIXEL_BITS = 8;
const REFERENCE_MENUS = {
  fillRule: [
    'Fill rule',
    'top-left',
    'bottom-left',
    'top-right',
    'bottom-right',
    'inclusive',
    'exclusive',
  ],
  planes: ['Planes', 'snapped', 'unsnapped'],
  interpolation: ['Interpolation', 'perspective', 'affine'],
} as const;

function sizeOf({ scale = 1 }: SceneObject): number {
  return Math.max(...[scale].flat().map(Math.abs)) || 1;
}

function objectKnobs(first: EditableScene, index: number): { shape: Knob[]; spring: Knob[] } {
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

function lightKnobs(first: EditableScene, index: number): Knob[] {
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

function resolutionKnob({ size: [width, height] }: EditableScene): Knob {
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

function group(title: string, controls: { element: HTMLElement }[]): HTMLElement {
  const element = create(html`<fieldset class="group"><legend>${title}</legend></fieldset>`);
  element.append(...controls.map((control) => control.element));
  return element;
}

function referenceGroup(store: PageStore): HTMLElement {
  const usual = (state: State): Required<ReferenceSettings> => {
    const device = state.devices[activeApi(state) ?? state.api];
    const profile = typeof device === 'object' ? device.profile : undefined;
    return {
      subpixelBits: profile?.subpixelBits ?? DEFAULT_SUBPIXEL_BITS,
      fillRule: profile?.fillRule ?? 'top-left',
      planes: profile?.planes ?? 'snapped',
      interpolation: 'perspective',
    };
  };
  const choose = (key: keyof ReferenceSettings, value: string | number): void => {
    const { [key]: _, ...others } = store.state.reference;
    store.set({
      reference: value === usual(store.state)[key] ? others : { ...others, [key]: value },
    });
  };
  const follow = <Key extends keyof ReferenceSettings>(
    key: Key,
    control: Control<Required<ReferenceSettings>[Key]>,
  ): typeof control => {
    store.watch(['reference', 'devices', 'api'], (state) =>
      control.show({ ...usual(state), ...state.reference }[key]),
    );
    return control;
  };

  const bits = slider(
    'Subpixel bits',
    { min: 0, max: 12, step: 1 },
    {
      change: (value) => choose('subpixelBits', Math.round(Math.max(0, Math.min(12, value)))),
      hold: (dragging) => store.set({ dragging }),
    },
  );
  const menus = Object.entries(REFERENCE_MENUS).map(([name, [label, ...values]]) => {
    const key = name as keyof typeof REFERENCE_MENUS;
    const labels = Object.fromEntries(values.map((value) => [value, value]));
    return follow(
      key,
      menu(label, labels, (value) => choose(key, value)),
    );
  });
  return group('Reference', [follow('subpixelBits', bits), ...menus]);
}

export function mountSliders(store: PageStore): void {
  const sceneGroups = document.createElement('div');
  byId('sliders').append(sceneGroups, referenceGroup(store));
  let shown: { knob: Knob; control: Control<number> }[] = [];
  let light = 0;
  let builtFor = '';

  const sliders = (knobs: Knob[]): Control<number>[] =>
    knobs.map((knob) => {
      const control = slider(knob.label, knob, {
        change: (value) => editScene(store, (scene) => knob.set(scene, value)),
        hold: (dragging) => store.set({ dragging }),
      });
      shown.push({ knob, control });
      return control;
    });

  const picker = (
    label: string,
    names: string[],
    chosen: number,
    choose: (index: number) => void,
  ): Control<string>[] => {
    if (names.length < 2) return [];
    const control = menu(label, Object.fromEntries(names.entries()), (value) => {
      choose(Number(value));
      update();
      sceneGroups.querySelector<HTMLElement>(`[aria-label="${label}"]`)?.focus();
    });
    control.show(String(chosen));
    return [control];
  };

  // The ranges are set around the values that the scene has when the sliders are made.
  function build(scene: EditableScene, objects: string[], object: number): void {
    shown = [];
    light = Math.min(light, Math.max(0, scene.lights.length - 1));
    const { shape, spring } = objectKnobs(scene, object);
    const lights = scene.lights.map((_, index) => `light ${index + 1}`);
    sceneGroups.replaceChildren(
      group('Object', [
        ...picker('Which object', objects, object, (index) => store.set({ object: index })),
        ...sliders(shape),
      ]),
      group('Spring', sliders(spring)),
      group(lights.length > 0 ? 'Light' : 'No light', [
        ...picker('Which light', lights, light, (index) => {
          light = index;
        }),
        ...sliders(lightKnobs(scene, light)),
      ]),
      group('Image', sliders([resolutionKnob(scene)])),
    );
  }

  /** Text that the core has not accepted may have any shape, so it is not read here. */
  function update(): void {
    const { state } = store;
    if (state.typed) {
      sceneGroups.inert = true;
      builtFor = '';
      return;
    }
    const scene = editableScene(state);
    sceneGroups.inert = !scene;
    if (!scene) return;
    const objects = scene.objects.map(
      ({ name, shape }, index) => name ?? `${shape.type} ${index + 1}`,
    );
    const object = Math.min(state.object ?? 0, objects.length - 1);
    const layout = JSON.stringify([state.source.entry, state.original, object, light]);
    if (layout !== builtFor) build(scene, objects, object);
    builtFor = layout;
    for (const { knob, control } of shown) control.show(knob.get(scene) ?? 0);
  }

  store.watch(['json', 'summary', 'object', 'typed'], update);
}
