// Small pieces that the debugger's panels share.

import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Picture } from '../../core/types.ts';
import { Button } from '../fields.tsx';
import type { Answer } from './answers.ts';
import type { Texel } from './protocol.ts';
import { replayer } from './replayer.ts';

/** Without a label it is decoration. */
export function PictureCanvas(props: { picture?: Picture; label?: string; class?: string }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { picture, label } = props;
  useLayoutEffect(() => {
    const element = canvas.current;
    if (!element) return;
    Object.assign(element, { width: picture?.width || 1, height: picture?.height || 1 });
    if (!picture?.width) return;
    const pixels = new ImageData(new Uint8ClampedArray(picture.rgba.buffer), picture.width);
    element.getContext('2d')?.putImageData(pixels, 0, 0);
  }, [picture]);
  const described = label ? { role: 'img' as const, 'aria-label': label } : { 'aria-hidden': true };
  return <canvas ref={canvas} class={props.class} {...described} />;
}

export function Failure(props: { error: string; tryAgain?: () => void }): VNode {
  return (
    <p class="error" role="alert">
      No result: {props.error}{' '}
      <Button onClick={props.tryAgain ?? (() => replayer.tryAgain())}>Try again</Button>
    </p>
  );
}

/** The answer's value as `children` show it, or else why there is none. */
export function Answered<T>(props: {
  answer: Answer<T>;
  children(value: T): ComponentChildren;
}): VNode {
  const { value, error } = props.answer;
  if (error !== undefined) return <Failure error={error} />;
  return value === undefined ? <p class="quiet">Replaying…</p> : <div>{props.children(value)}</div>;
}

/** A number's text to a few digits. Integers, infinities and NaN stay as they are. */
export function short(text: string, digits = 5): string {
  const value = Number(text);
  if (!Number.isFinite(value) || (Number.isInteger(value) && Math.abs(value) < 2 ** 32))
    return text;
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size < 1e-4 || size >= 1e7 ? rounded.toExponential() : String(rounded);
}

export function tuple(texts: string[]): string {
  return texts.length === 1 ? `${texts[0]}` : `(${texts.join(', ')})`;
}

/** With a swatch, if it is a colour. The title has every digit. */
export function TexelText({ of: texel }: { of: Texel }): VNode {
  const levels = texel.slice(0, 3).map((text) => Math.round(255 * Number(text)) || 0);
  return (
    <span class="texel" title={texel.join(', ')}>
      {texel.length >= 3 && (
        <span class="chip" style={{ background: `rgb(${levels.join(' ')})` }} />
      )}
      {tuple(texel.map((text) => short(text, texel.length === 1 ? 8 : 4)))}
    </span>
  );
}
