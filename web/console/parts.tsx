import type { ComponentChildren, VNode } from 'preact';
import type { Action } from './hooks.ts';

export type Tone = 'good' | 'info' | 'warn' | 'bad' | 'faint';

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Card({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card" aria-label={title}>
      <div class="spread">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Trouble({ error, stale }: { error: Error | undefined; stale?: boolean }): VNode | null {
  if (!error) return null;
  return (
    <p class="notice bad" role="alert">
      {error.message}
      {stale && ' What is shown is the last that was known.'}
    </p>
  );
}

export function Outcome({ action }: { action: Action }): VNode {
  return action.done ? (
    <p class="notice good" role="status">
      {action.done}
    </p>
  ) : (
    <Trouble error={action.error} />
  );
}

export function Field({ label, children }: { label: string; children: VNode }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** A form's values, trimmed. */
export type Values = Record<string, string | undefined>;

interface FormProps {
  class: string;
  onValues(values: Values, form: HTMLFormElement): void;
  children: ComponentChildren;
}

export function Form({ onValues, ...rest }: FormProps): VNode {
  function submit(event: Event): void {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    onValues(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()])), form);
  }
  return <form autocomplete="off" onSubmit={submit} {...rest} />;
}

export type Columns<Row> = Record<string, (row: Row) => ComponentChildren>;

export function Table<Row>({
  rows,
  columns,
  keyOf,
}: {
  rows: readonly Row[];
  columns: Columns<Row>;
  keyOf(row: Row): string | number;
}): VNode {
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {Object.entries(columns).map(([name, cell]) => (
              <td key={name} data-name={name}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
