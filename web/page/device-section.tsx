import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../core/errors.ts';
import { APIS, type Api } from '../core/types.ts';
import { deviceMarkdown } from '../report/markdown.ts';
import { deviceTables } from '../report/sections.ts';
import type { DeviceReport } from '../report/types.ts';
import { API_NAMES, adapterKind, adapterName } from '../report/words.ts';
import type { PageStore } from './state.ts';
import { Html, useStore } from './view.tsx';

function Device({ store, api }: { store: PageStore; api: Api }): VNode {
  const [copied, setCopied] = useState(false);
  async function copy(report: DeviceReport): Promise<void> {
    try {
      await navigator.clipboard.writeText(deviceMarkdown(report, navigator.userAgent));
      setCopied(true);
      setTimeout(() => setCopied(false), 2000);
    } catch (error) {
      store.set({ notice: `Could not copy: ${messageOf(error)}` });
    }
  }

  const device = store.state.devices[api];
  if (typeof device !== 'object') {
    const waiting = store.state.cancelled ? 'Cancelled.' : 'Calibrating.';
    return (
      <section>
        <h2>{API_NAMES[api]}</h2>
        <p>{device ? `Not available: ${device}.` : waiting}</p>
      </section>
    );
  }
  return (
    <section aria-label={API_NAMES[api]}>
      <div class="heading">
        <h2>{API_NAMES[api]}</h2>
        <button type="button" data-api={api} onClick={() => copy(device)}>
          {copied ? 'Copied' : 'Copy as Markdown'}
        </button>
      </div>
      <p>
        {adapterName(device.adapter)}, {adapterKind(device.adapter)}.{' '}
        <span class="quiet">
          The profile is measured by drawing probe scenes, and never taken from a name.
        </span>
      </p>
      <Html of={deviceTables(device)} />
    </section>
  );
}

export function DeviceSection({ store }: { store: PageStore }): VNode[] | null {
  if (useStore(store).section !== 'device') return null;
  return APIS.map((api) => <Device key={api} store={store} api={api} />);
}
