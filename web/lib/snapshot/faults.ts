// What fails a snapshot whatever its baseline says, unless the test allows it by name.

export const FAULTS = {
  'shader-error': 'A shader does not compile or link',
  'api-error': 'The browser refused a call',
  nan: 'The picture has NaN in it',
  blank: 'The frame is blank',
  'device-mismatch': 'The GPU did not draw what the page asked for',
  hazard: 'Something new may look different on another GPU',
};

export type FaultName = keyof typeof FAULTS;
export const FAULT_NAMES = Object.keys(FAULTS) as FaultName[];

export interface Fault {
  name: FaultName;
  message: string;
}

const MAX_SHOWN_OF_ONE_NAME = 4;

export const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');

/** A paragraph for each name, and one that says how to allow them beside those in `allow`. */
export function faultParagraphs(faults: Fault[], allow: readonly FaultName[]): string[] {
  const names = FAULT_NAMES.filter((name) => faults.some((fault) => fault.name === name));
  if (names.length === 0) return [];
  const paragraphs = names.map((name) => {
    const messages = faults.filter((fault) => fault.name === name).map(({ message }) => message);
    const more = messages.splice(MAX_SHOWN_OF_ONE_NAME).length > 0 ? ['and more'] : [];
    return [`${FAULTS[name]} (${name}):`, ...[...messages, ...more].map(indented)].join('\n');
  });
  const list = [...new Set([...allow, ...names])].map((name) => `'${name}'`).join(', ');
  return [...paragraphs, `If that is intended, give toMatchRender { allow: [${list}] }.`];
}
