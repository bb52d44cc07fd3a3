// The panel of sliders for the scene and the reference.

import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { ReferenceSettings } from './engine/protocol.ts';
import { Group, Menu, named, Slider } from './fields.tsx';
import { cameraKnobs, type Knob, lightKnobs, objectKnobs, resolutionKnob } from './knobs.ts';
import { type EditableScene, editableScene, editScene } from './scene-edits.ts';
import { activeApi, freshRun, type PageStore } from './state.ts';
import { useStore } from './view.tsx';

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

function ReferenceGroup({ store }: { store: PageStore }): VNode {
  const state = useStore(store);
  const device = state.devices[activeApi(state) ?? state.api];
  // A verdict has the profile as it was measured at this scene's size.
  const profile = (freshRun(state) ?? (typeof device === 'object' ? device : undefined))?.profile;
  const usual: Required<ReferenceSettings> = {
    subpixelBits: profile?.subpixelBits ?? DEFAULT_SUBPIXEL_BITS,
    fillRule: profile?.fillRule ?? 'top-left',
    planes: profile?.planes ?? 'snapped',
    interpolation: 'perspective',
  };
  const shown = { ...usual, ...state.reference };
  const choose = (key: keyof ReferenceSettings, value: string | number): void => {
    const { [key]: _, ...others } = store.state.reference;
    store.set({ reference: value === usual[key] ? others : { ...others, [key]: value } });
  };
  return (
    <Group title="Reference">
      <Slider
        label="Subpixel bits"
        range={{ min: 0, max: 12, step: 1 }}
        value={shown.subpixelBits}
        onChange={(value) => choose('subpixelBits', Math.round(Math.max(0, Math.min(12, value))))}
        onHold={(dragging) => store.set({ dragging })}
      />
      {(Object.keys(REFERENCE_MENUS) as (keyof typeof REFERENCE_MENUS)[]).map((key) => {
        const [label, ...values] = REFERENCE_MENUS[key];
        return (
          <Menu
            key={key}
            label={label}
            options={named<string>(values)}
            value={shown[key]}
            onChange={(value) => choose(key, value)}
          />
        );
      })}
    </Group>
  );
}

function Which(props: {
  label: string;
  names: string[];
  chosen: number;
  onChange(index: number): void;
}): VNode | null {
  const { label, names, chosen, onChange } = props;
  const menu = useMemo(
    () => (
      <Menu
        label={label}
        options={Object.fromEntries(names.entries())}
        value={String(chosen)}
        onChange={(value) => onChange(Number(value))}
      />
    ),
    [names.join('\n'), chosen],
  );
  return names.length > 1 ? menu : null;
}

/** `first` is the scene as it was opened or typed, which the ranges are set around. */
function SceneGroups(props: {
  store: PageStore;
  scene: EditableScene;
  first: EditableScene;
}): VNode {
  const { store, scene, first } = props;
  const [chosenLight, setLight] = useState(0);
  const light = Math.min(chosenLight, Math.max(0, scene.lights.length - 1));
  const object = Math.min(store.state.object ?? 0, scene.objects.length - 1);
  const { shape, spring } = objectKnobs(first, object);
  const sliders = (knobs: Knob[]): VNode[] =>
    knobs.map((knob) => (
      <Slider
        key={knob.label}
        label={knob.label}
        range={knob}
        value={knob.get(scene) ?? 0}
        onChange={(value) => editScene(store, (edited) => knob.set(edited, value))}
        onHold={(dragging) => store.set({ dragging })}
      />
    ));
  return (
    <>
      <Group title="Object">
        <Which
          label="Which object"
          names={scene.objects.map(
            ({ name, shape: { type } }, index) => name ?? `${type} ${index + 1}`,
          )}
          chosen={object}
          onChange={(index) => store.set({ object: index })}
        />
        {sliders(shape)}
      </Group>
      <Group title="Camera">
        {sliders(cameraKnobs(first))}
        <p class="quiet aside">
          {first.camera.type === 'perspective'
            ? 'The field of view is vertical, in degrees.'
            : "This camera is orthographic: its field of view is half the view's height, and distance changes only depth."}
        </p>
      </Group>
      <Group title="Spring">{sliders(spring)}</Group>
      <Group title={scene.lights.length > 0 ? 'Light' : 'No light'}>
        <Which
          label="Which light"
          names={scene.lights.map((_, index) => `light ${index + 1}`)}
          chosen={light}
          onChange={setLight}
        />
        {sliders(lightKnobs(first, light))}
      </Group>
      <Group title="Image">{sliders([resolutionKnob(first)])}</Group>
    </>
  );
}

export function Sliders({ store }: { store: PageStore }): VNode {
  const state = useStore(store);
  const { typed, json, summary, source, sceneError } = state;
  // Text that the core has not accepted may have any shape, so it is not read here. Until it is
  // accepted, the sliders of the last good scene stay, out of reach.
  const scene = useMemo(() => (typed ? undefined : editableScene(state)), [typed, json, summary]);
  const first = useMemo(() => scene, [scene === undefined, source]);
  const last = useRef<VNode | undefined>(undefined);
  last.current = useMemo(
    () =>
      scene && first ? (
        <SceneGroups key={source.entry} store={store} scene={scene} first={first} />
      ) : (
        last.current
      ),
    [scene, first, state.object],
  );
  return (
    <>
      {typed && sceneError && <p class="quiet">The sliders work again once the JSON is mended.</p>}
      <div inert={!scene} hidden={typed && Boolean(sceneError)}>
        {last.current}
      </div>
      <ReferenceGroup store={store} />
    </>
  );
}
