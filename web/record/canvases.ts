// Knows the page's contexts, and finds the one that is to be recorded.

import type { FrameOptions, Obstacle, Survey } from './api.ts';
import type { AnyCanvas, RecordedContext } from './context.ts';
import { copyOf } from './copies.ts';

const ONLY_HELPERS =
  'the page draws with WebGL or WebGPU only on a canvas outside the document, which can be ' +
  'recorded only if drawImage copies it straight to a 2D canvas';

/** The element itself, or the outermost host of the shadow trees around it. */
function inLightTree(element: Element): Element {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? inLightTree(root.host) : element;
}

function byDocumentOrder(a: Element, b: Element): number {
  const position = inLightTree(a).compareDocumentPosition(inLightTree(b));
  if (position === 0) return 0;
  return position & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

function isInside(element: Element, selector: string): boolean {
  const root = element.getRootNode();
  if (element.closest(selector)) return true;
  return root instanceof ShadowRoot && isInside(root.host, selector);
}

/** It follows slots and shadow roots, as the page is shown. */
function isWithin(node: Node | null, ancestor: Element): boolean {
  if (!node || node === ancestor) return node !== null;
  if (node instanceof ShadowRoot) return isWithin(node.host, ancestor);
  const slot = node instanceof Element ? node.assignedSlot : null;
  return isWithin(slot ?? node.parentNode, ancestor);
}

function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

export function obstacleOf(context: RecordedContext): Obstacle | null {
  const lost = context.lost();
  if (lost !== undefined) {
    const what = context.api === 'webgpu' ? 'WebGPU device' : 'WebGL context';
    return { kind: 'lost', message: `the ${what} was lost${lost && `: ${lost}`}` };
  }
  if (context.frames() > 0) return null;
  return {
    kind: 'no-frame',
    message: `the page never drew a frame on its canvas's ${context.api} context`,
  };
}

interface Copy {
  source: RecordedContext;
  context: RecordedContext;
}

/** It keeps no canvas alive, as a page may make and drop any number of them. */
export class Canvases {
  private readonly contexts = new WeakMap<AnyCanvas, RecordedContext>();
  private readonly offscreens = new WeakMap<HTMLCanvasElement, OffscreenCanvas>();
  private readonly numbers = new WeakMap<RecordedContext, number>();
  private readonly numbered: WeakRef<RecordedContext>[] = [];
  private elements: WeakRef<HTMLCanvasElement>[] = [];
  private all: WeakRef<RecordedContext>[] = [];
  private readonly noHelpers = new WeakSet<AnyCanvas>();
  private readonly copies = new WeakMap<HTMLCanvasElement, Copy>();
  private flatElements: WeakRef<HTMLCanvasElement>[] = [];

  add(context: RecordedContext): void {
    const { canvas } = context;
    this.all = [...this.all.filter((each) => each.deref()), new WeakRef(context)];
    if (canvas instanceof HTMLCanvasElement && !this.contexts.has(canvas)) this.remember(canvas);
    this.contexts.set(canvas, context);
  }

  /** From now on `element` shows what is drawn on `offscreen`. */
  addPlaceholder(element: HTMLCanvasElement, offscreen: OffscreenCanvas): void {
    this.remember(element);
    this.offscreens.set(element, offscreen);
    this.noHelpers.add(offscreen);
  }

  /** `image` was drawn onto the 2D canvas `element`. */
  addCopy(element: HTMLCanvasElement, image: AnyCanvas): void {
    const [source, earlier] = [this.contexts.get(image), this.copies.get(element)];
    if (!source || source === earlier?.source || !this.isHelper(image)) return;
    if (!earlier)
      this.flatElements = [
        ...this.flatElements.filter((each) => each.deref()),
        new WeakRef(element),
      ];
    this.copies.set(element, { source, context: copyOf(source, element) });
  }

  /** For the recorder's own drawing. */
  create(): HTMLCanvasElement {
    const canvas = document.createElement('canvas');
    this.noHelpers.add(canvas);
    return canvas;
  }

  /** Those that have drawn outside the document, where only another canvas can show it. */
  helpers(): RecordedContext[] {
    return this.all
      .flatMap((context) => context.deref() ?? [])
      .filter(({ canvas }) => this.isHelper(canvas))
      .filter((context) => context.frames() > 0 && context.lost() === undefined);
  }

  contextOf(element: HTMLCanvasElement): RecordedContext | undefined {
    return this.contexts.get(this.offscreens.get(element) ?? element);
  }

  find({ canvas: selector }: FrameOptions): RecordedContext | Obstacle {
    let anyMatch: boolean;
    try {
      anyMatch = document.querySelector(selector ?? 'canvas') !== null;
    } catch {
      return { kind: 'bad-selector', message: `"${selector}" is not a CSS selector` };
    }
    const isMatch = (element: Element): boolean =>
      element.isConnected && (!selector || isInside(element, selector));
    const matches = this.elements
      .flatMap((element) => element.deref() ?? [])
      .filter(isMatch)
      .sort(byDocumentOrder);
    const [own] = matches.flatMap((element) => this.contextOf(element) ?? []);
    const context = own ?? this.copiesIn(isMatch)[0];
    if (context) return context;

    if ((anyMatch || !selector) && this.hasOnlyHelpers())
      return { kind: 'no-context', message: ONLY_HELPERS };
    const which = selector ? `no canvas that matches "${selector}"` : 'no canvas in the document';
    if (!anyMatch && matches.length === 0)
      return { kind: 'no-canvas', message: `the page has ${which}` };
    const hint = matches.length > 0 ? '; one that a worker draws on cannot be recorded' : '';
    return { kind: 'no-context', message: `${which} has a WebGL or WebGPU context${hint}` };
  }

  survey(within?: Element): Survey {
    const isMatch = (element: Element): boolean =>
      isWithin(element, within ?? document.documentElement);
    const elements = this.elements.flatMap((element) => element.deref() ?? []).filter(isMatch);
    const recorded = elements.filter((element) => this.contextOf(element));
    const contexts = [
      ...recorded.filter(isVisible).flatMap((element) => this.contextOf(element) ?? []),
      ...this.copiesIn((element) => isMatch(element) && isVisible(element)),
    ];
    if (contexts.length > 0) return { contexts: contexts.map((each) => this.numberOf(each)) };
    if (recorded.length > 0 || this.copiesIn(isMatch).length > 0)
      return { contexts: [], absence: 'the canvas is not visible' };
    if (elements.length > 0)
      return { contexts: [], absence: 'a canvas that a worker draws on cannot be recorded' };
    return { contexts: [], ...(this.hasOnlyHelpers() && { absence: ONLY_HELPERS }) };
  }

  withNumber(number: number): RecordedContext {
    const context = this.numbered[number]?.deref();
    if (!context) throw new Error('the canvas is gone');
    return context;
  }

  private isHelper(canvas: AnyCanvas): boolean {
    return !this.noHelpers.has(canvas) && !Reflect.get(canvas, 'isConnected');
  }

  private hasOnlyHelpers(): boolean {
    return this.helpers().length > 0 && !this.elements.some((each) => each.deref()?.isConnected);
  }

  private copiesIn(isMatch: (element: Element) => boolean): RecordedContext[] {
    return this.flatElements
      .flatMap((element) => element.deref() ?? [])
      .filter(isMatch)
      .sort(byDocumentOrder)
      .flatMap((element) => this.copies.get(element)?.context ?? []);
  }

  private numberOf(context: RecordedContext): number {
    const number = this.numbers.get(context) ?? this.numbered.push(new WeakRef(context)) - 1;
    this.numbers.set(context, number);
    return number;
  }

  private remember(element: HTMLCanvasElement): void {
    this.elements = [...this.elements.filter((each) => each.deref()), new WeakRef(element)];
  }
}
