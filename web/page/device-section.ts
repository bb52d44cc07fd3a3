import { messageOf } from '../core/errors.ts';
import { APIS, type Api } from '../core/types.ts';
import { deviceMarkdown } from '../report/markdown.ts';
import { type Content, html } from '../report/markup.ts';
import { deviceTables } from '../report/sections.ts';
import { API_NAMES, adapterKind, adapterName } from '../report/words.ts';
import { byId, fill } from './dom.ts';
import type { DeviceAnswer } from './engine/protocol.ts';
import type { PageStore } from './state.ts';

function deviceSection(api: Api, device: DeviceAnswer | undefined): Content {
  if (typeof device !== 'object') {
    return html`<section><h2>${API_NAMES[api]}</h2><p>${device ? `Not available: ${device}.` : 'Calibrating.'}</p></section>`;
  }
  return html`<section aria-label="${API_NAMES[api]}"><div class="heading"><h2>${API_NAMES[api]}</h2>
    <button type="button" data-api="${api}">Copy as Markdown</button></div>
    <p>${adapterName(device.adapter)}, ${adapterKind(device.adapter)}.
    <span class="quiet">The profile is measured by drawing probe scenes, and never taken from a name.</span></p>
    ${deviceTables(device)}</section>`;
}

export function mountDevice(store: PageStore): void {
  const holder = byId('device');
  store.watch(['devices'], ({ devices }) =>
    fill(
      holder,
      APIS.map((api) => deviceSection(api, devices[api])),
    ),
  );

  holder.addEventListener('click', async ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    const device = store.state.devices[target.dataset.api as Api];
    if (typeof device !== 'object') return;
    try {
      await navigator.clipboard.writeText(deviceMarkdown(device, navigator.userAgent));
      target.textContent = 'Copied';
      setTimeout(() => target.replaceChildren('Copy as Markdown'), 2000);
    } catch (error) {
      store.set({ notice: `Could not copy: ${messageOf(error)}` });
    }
  });
}
