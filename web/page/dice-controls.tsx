// The panel of the Micropolygons section.

import type { VNode } from 'preact';
import { STAGES } from '../labs/micropoly/shaders.ts';
import {
  type DiceChoices,
  type DiceSettings,
  FIRST_POSE,
  GENERATED_SCENES,
  MODES,
  type Pose,
  PRESETS,
  RATE_MODES,
  SWITCHES,
} from '../labs/micropoly/types.ts';
import type { Dicing } from './engine/dice-view.ts';
import { Checkbox, Group, Menu, named, type Range, Slider } from './fields.tsx';
import type { PageStore, State } from './state.ts';

const NUMBERS = {
  targetPixel: ['Target, px²', { min: 0.1, max: 100, logarithmic: true }],
  maxSubdiv: ['Deepest level', { min: 0, max: 4, step: 1 }],
  errorPixels: ['Error, px', { min: 0, max: 2 }],
  normalTolerance: ['Normals, rad', { min: 0, max: 0.5 }],
  budget: ['Budget', { min: 1000, max: 2_500_000, logarithmic: true }],
} as const;

const CAMERA: Record<keyof Pose, [string, Range]> = {
  yawDegrees: ['Turn', { min: -180, max: 180 }],
  pitchDegrees: ['Tilt', { min: -80, max: 80 }],
  distance: ['Distance', { min: 0.05, max: 50, logarithmic: true }],
};

const ALERTS: Record<keyof State['alerts'], [string, Range]> = {
  count: ['Count above', { min: 1e4, max: 1e7, logarithmic: true }],
  megabytes: ['MB above', { min: 1, max: 1000, logarithmic: true }],
  stageMs: ['ms above', { min: 0.1, max: 10_000, logarithmic: true }],
};

export function changeDicing(store: PageStore, patch: Partial<Dicing>): void {
  store.set({ dicing: { ...store.state.dicing, ...patch } });
}

export function DiceControls({ store }: { store: PageStore }): VNode {
  const { dicing, diced, alerts } = store.state;
  const { choices, pose } = dicing;
  // What was chosen, or else what the preset gave.
  const settings = { ...diced?.settings, ...choices } as Partial<DiceSettings>;
  const change = (patch: Partial<Dicing>): void => changeDicing(store, patch);
  const choose = (patch: DiceChoices): void => change({ choices: { ...choices, ...patch } });
  const hold = (dragging: boolean): void => store.set({ dragging });
  return (
    <section id="dice-controls" aria-label="Dicing controls">
      <Group title="Scene">
        <Menu<string>
          label="Surface"
          options={{ ...named(GENERATED_SCENES), '': "the workbench's scene" }}
          value={dicing.scene}
          onChange={(scene) => change({ scene, pose: FIRST_POSE, frozenAt: undefined, fault: '' })}
        />
        <Menu<string>
          label="Break a stage"
          options={{ '': 'none', ...named(STAGES) }}
          value={dicing.fault}
          onChange={(fault) => change({ fault })}
        />
        <Slider
          label="Width, px"
          range={{ min: 128, max: 1280, step: 32 }}
          value={settings.size?.[0]}
          onChange={(width) =>
            choose({ size: [Math.round(width), Math.max(1, Math.round((width * 9) / 16))] })
          }
          onHold={hold}
        />
      </Group>
      <Group title="Dicing">
        <Menu
          label="Preset"
          options={named(PRESETS)}
          value={choices.preset ?? 'desktop'}
          onChange={(preset) => change({ choices: { size: choices.size, preset } })}
        />
        <Menu
          label="Mode"
          options={named(MODES)}
          value={settings.mode}
          onChange={(mode) => choose({ mode })}
        />
        <Menu
          label="Rates"
          options={named(RATE_MODES)}
          value={settings.rateMode}
          onChange={(rateMode) => choose({ rateMode })}
        />
        {Object.entries(NUMBERS).map(([key, [label, range]]) => (
          <Slider
            key={key}
            label={label}
            range={range}
            value={settings[key as keyof typeof NUMBERS]}
            onChange={(value) => choose({ [key]: value })}
            onHold={hold}
          />
        ))}
      </Group>
      <Group title="Camera">
        {Object.entries(CAMERA).map(([key, [label, range]]) => (
          <Slider
            key={key}
            label={label}
            range={range}
            value={pose[key as keyof Pose]}
            onChange={(value) => change({ pose: { ...pose, [key]: value } })}
            onHold={hold}
          />
        ))}
        <Checkbox
          label="Freeze the camera"
          on={dicing.frozenAt !== undefined}
          onChange={(frozen) => change({ frozenAt: frozen ? pose : undefined })}
        />
      </Group>
      <Group title="Stages">
        {Object.entries({ ...SWITCHES, checker: 'Show patches' }).map(([key, label]) => (
          <Checkbox
            key={key}
            label={label}
            on={Boolean(settings[key as keyof typeof SWITCHES])}
            onChange={(on) => choose({ [key]: on })}
          />
        ))}
        <Checkbox
          label="Accumulate"
          on={choices.accumulate ?? false}
          onChange={(accumulate) => choose({ accumulate })}
        />
      </Group>
      <Group title="Alerts">
        {Object.entries(ALERTS).map(([key, [label, range]]) => (
          <Slider
            key={key}
            label={label}
            range={range}
            value={alerts[key as keyof typeof ALERTS]}
            onChange={(value) => store.set({ alerts: { ...alerts, [key]: value } })}
          />
        ))}
      </Group>
    </section>
  );
}
