// The controls that decide what is verified.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { API_NAMES } from '../report/words.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import { Button, FilePicker, Menu, named } from './fields.tsx';
import type { Opener } from './opening.ts';
import { pickedFiles } from './picked-files.ts';
import { activeApi, type PageStore, withApi } from './state.ts';
import { useStore } from './view.tsx';

interface Props {
  store: PageStore;
  opener: Opener;
}

/** No built-in scene has this in its name, so a person's file cannot be taken for one. */
const OWN = './';

function SceneMenu({ store, opener }: Props): VNode {
  const { source, own, opening } = useStore(store);
  const options = {
    ...named([...BUILT_IN_SCENES.keys()]),
    ...Object.fromEntries(own.map(({ entry }) => [OWN + entry, entry])),
  };
  // Arrow keys go on from the scene that is being opened, and not from the last one.
  const coming = opening && [opening, OWN + opening].find((value) => value in options);
  return (
    <Menu
      id="scene"
      label="Scene"
      options={options}
      value={coming || (source.files ? OWN : '') + source.entry}
      onChange={(value) => opener.choose(own.find(({ entry }) => OWN + entry === value) ?? value)}
    />
  );
}

function FaultMenu({ store }: { store: PageStore }): VNode {
  const { fault, glossary, capture, summary } = useStore(store);
  const faults = glossary?.faults ?? [];
  const [name = '', amount = ''] = fault.split('=');
  const unit = faults.find((known) => known.name === name)?.unit;
  const ofFeatures = (glossary?.featureFaults ?? []).filter(
    (known) => summary?.features?.length || known === name,
  );
  // Written only when the fault changes, so that a redraw does not wipe what is being typed.
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (box.current) box.current.value = amount;
  }, [fault, amount]);
  return (
    <>
      <Menu
        id="fault"
        label="Break it"
        options={{
          '': 'no fault',
          ...named([...faults.map((known) => known.name), ...ofFeatures]),
        }}
        value={name}
        disabled={Boolean(capture)}
        onChange={(chosen) => store.set({ fault: chosen })}
      />
      <label class="field" id="amount-field" hidden={!unit}>
        <span>{unit}</span>
        <input
          ref={box}
          id="amount"
          type="text"
          size={9}
          placeholder="usual"
          onChange={({ currentTarget }) =>
            store.set({ fault: [name, currentTarget.value.trim()].filter(Boolean).join('=') })
          }
        />
      </label>
    </>
  );
}

export function Toolbar({ store, opener }: Props): VNode {
  const state = useStore(store);
  const { section } = state;
  const open = (list: FileList): void => opener.openFiles(pickedFiles(list));
  const verifyAgain = (): void =>
    store.set({ attempt: state.attempt + 1, playing: false, tick: Math.floor(store.state.tick) });
  return (
    <>
      {section !== 'precision' && (
        <>
          <SceneMenu store={store} opener={opener} />
          <div class="row">
            <FilePicker id="files" onPick={open}>
              Open files
            </FilePicker>
            <FilePicker id="folder" folder onPick={open}>
              Open folder
            </FilePicker>
          </div>
        </>
      )}
      {section !== 'experiments' && (
        <Menu
          id="api"
          label="API"
          options={API_NAMES}
          value={activeApi(state) ?? state.api}
          disabled={Boolean(state.capture)}
          onChange={(api) => store.set(withApi(store.state, api))}
        />
      )}
      {section === 'verify' && (
        <>
          <FaultMenu store={store} />
          <Button id="verify" class="primary" onClick={verifyAgain}>
            Verify
          </Button>
        </>
      )}
    </>
  );
}
