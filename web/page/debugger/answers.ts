// Hooks that give a component the answer to what it now shows, and never to anything earlier.

import { useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors.ts';
import { Store } from '../store.ts';
import { useStore } from '../view.tsx';
import { fileOf, library } from './library.ts';
import { Connection, type Replay, replayer, type Subject } from './replayer.ts';

/** A patient question waits this long for a drag or a scroll to end, so as not to hold it up. */
const PATIENCE_MS = 200;

/** With neither a value nor an error, it is on its way. */
export interface Answer<T> {
  value?: T;
  error?: string;
}

/**
 * `question` is plain data that holds all that `ask` depends on, or undefined to ask nothing.
 * `earlier` is the last value that came, for a picture to stand in, greyed, while it waits.
 */
export function useAnswer<T>(
  subject: Subject,
  question: unknown,
  ask: (replay: Replay) => Promise<T>,
  patient = false,
): Answer<T> & { earlier?: T } {
  const [attempt, setAttempt] = useState(replayer.activity.state.attempt);
  useLayoutEffect(() => replayer.activity.watch(['attempt'], (now) => setAttempt(now.attempt)), []);
  const key = JSON.stringify([subject.id, subject.edits, question, attempt]);
  const [got, setGot] = useState<Answer<T> & { key?: string }>({});
  useLayoutEffect(() => {
    if (question === undefined) return;
    const wanted = new AbortController();
    const put = (): unknown =>
      replayer.ask(subject, ask, { signal: wanted.signal, patient }).then(
        (value) => setGot({ key, value }),
        (error) => wanted.signal.aborted || setGot({ key, error: messageOf(error) }),
      );
    if (patient) setTimeout(put, PATIENCE_MS);
    else put();
    return () => wanted.abort();
  }, [key]);
  if (question === undefined) return {};
  return got.key === key ? got : { earlier: got.value };
}

export interface Analysis<T> extends Answer<T> {
  stop(): void;
  tryAgain(): void;
}

type Running = Answer<unknown> & { ids: string[]; connection: Connection };

/** They take long, so each has a worker of its own, goes on out of sight, and is kept. */
const analyses = new Store({ byKey: new Map<string, Running>() });

function keep(key: string, running: Running | undefined): void {
  const byKey = new Map(analyses.state.byKey);
  if (running) byKey.set(key, running);
  else byKey.delete(key);
  analyses.set({ byKey });
}

// Those of a recording that has been closed are ended.
library.watch(['open'], ({ open }) => {
  for (const [key, { ids, connection }] of analyses.state.byKey) {
    if (ids.every((id) => open.some((each) => each.id === id))) continue;
    keep(key, undefined);
    connection.end();
  }
});

/** Of recordings as they were recorded. */
export function useAnalysis<T>(
  name: string,
  ids: string[],
  analyse: (replay: Replay, files: Blob[]) => Promise<T>,
): Analysis<T> {
  const key = [name, ...ids].join(' ');
  const running = useStore(analyses).byKey.get(key);
  const start = (): void => {
    const connection = new Connection();
    const settle = (answer: Answer<T>): void => {
      connection.end();
      if (analyses.state.byKey.has(key)) keep(key, { ids, connection, ...answer });
    };
    keep(key, { ids, connection });
    connection
      .call(async (replay) => analyse(replay, await Promise.all(ids.map(fileOf))))
      .then(
        (value) => settle({ value }),
        (error) => settle({ error: messageOf(error) }),
      );
  };
  useLayoutEffect(() => {
    if (!analyses.state.byKey.has(key)) start();
  }, [key]);
  return {
    value: running?.value as T | undefined,
    error: running?.error,
    stop: () => running?.connection.end(),
    tryAgain: start,
  };
}
