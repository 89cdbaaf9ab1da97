import { useEffect, useState } from 'preact/hooks';

export interface Polled<Value> {
  /** The last that was read, which an error does not take away. */
  value?: Value;
  error?: Error;
  reload(): void;
}

/** Reads again `restMs` after each read, and not while the tab is hidden. A new `source` starts from nothing. */
export function usePoll<Value>(
  source: string,
  read: (last: Value | undefined) => Promise<Value>,
  restMs: (tookMs: number) => number,
): Polled<Value> {
  const [state, setState] = useState<{ source?: string; value?: Value; error?: Error }>({});
  const [reloads, setReloads] = useState(0);
  const current = state.source === source ? state : {};
  useEffect(() => {
    let [value, timer, ended] = [current.value, 0, false];
    async function poll(): Promise<void> {
      const startedAt = performance.now();
      if (!document.hidden || value === undefined) {
        const next = await read(value).then(
          (fresh) => ({ value: fresh }),
          (error: Error) => ({ value, error }),
        );
        if (ended) return;
        value = next.value;
        setState({ source, ...next });
      }
      timer = setTimeout(poll, restMs(performance.now() - startedAt));
    }
    void poll();
    return (): void => {
      ended = true;
      clearTimeout(timer);
    };
  }, [source, reloads]);
  return { ...current, reload: (): void => setReloads((count) => count + 1) };
}

export interface Action {
  busy: boolean;
  error?: Error;
  done?: string;
  /** Ignored while the last is still running. `work` may resolve with words to show. */
  run(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false });
  return {
    ...state,
    run(work: () => Promise<unknown>): void {
      if (state.busy) return;
      setState({ busy: true });
      work().then(
        (done) => setState({ busy: false, done: typeof done === 'string' ? done : undefined }),
        (error: Error) => setState({ busy: false, error }),
      );
    },
  };
}

/** Reads again whenever the window gets the event. */
export function useWindow<Value>(event: string, read: () => Value): Value {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = (): void => setValue(read());
    addEventListener(event, update);
    return (): void => removeEventListener(event, update);
  }, [event]);
  return value;
}
