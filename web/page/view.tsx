// What every component needs: the state, and the write-ups that the reports share with the page.

import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type Content, html } from '../report/markup.ts';
import type { Store } from './store.ts';

/** The store's state. The component is rendered again whenever any of it changes. */
export function useStore<State extends object>(store: Store<State>): Readonly<State> {
  const [, show] = useState(store.state);
  useLayoutEffect(() => store.watch(Object.keys(store.state) as (keyof State)[], show), [store]);
  return store.state;
}

/** Markup from the `html` template, which has escaped every text in it. */
export function Html(props: { of: Content; id?: string; class?: string; inline?: boolean }): VNode {
  const Tag = props.inline ? 'span' : 'div';
  const markup = { __html: html`${props.of}`.text };
  return <Tag id={props.id} class={props.class} dangerouslySetInnerHTML={markup} />;
}

/** Keeps its height while its result is away, so that nothing moves under a drag. */
export function Steady(props: { waiting: boolean; children: ComponentChildren }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const held = useRef<number | undefined>(undefined);
  held.current = props.waiting
    ? (held.current ?? element.current?.getBoundingClientRect().height)
    : undefined;
  return (
    <div ref={element} class="steady" style={{ minHeight: `${held.current ?? 0}px` }}>
      {props.children}
    </div>
  );
}
