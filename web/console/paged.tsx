import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PageView } from '../../src/domain/views.ts';
import { call } from './api.ts';
import { usePoll } from './hooks.ts';
import { type Columns, Table, Trouble } from './parts.tsx';

const PAGE_ROWS = '25';
const REST_MS = 5_000;

interface PagedProps<Row> {
  path: string;
  query?: Record<string, string>;
  columns: Columns<Row>;
  empty: string;
  /** A change makes it read again at once. */
  revision?: unknown;
}

/** One of the API's lists, kept fresh. Give it a `key` that changes with its query. */
export function Paged<Row extends { id: string | number }>({
  path,
  query,
  columns,
  empty,
  revision,
}: PagedProps<Row>): VNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  const source = `${path}?${new URLSearchParams({ ...query, limit: PAGE_ROWS, ...(cursor && { cursor }) })}`;
  const { value, error, reload } = usePoll(
    source,
    () => call<PageView<Row>>('GET', source),
    () => REST_MS,
  );
  useEffect(() => void (revision && reload()), [revision]);
  const next = value?.nextCursor;
  return (
    <>
      <Trouble error={error} stale={!!value} />
      {value?.data.length ? (
        <Table rows={value.data} columns={columns} keyOf={(row) => row.id} />
      ) : (
        !error && <p class="empty">{value ? empty : 'Loading…'}</p>
      )}
      {(cursor || next) && (
        <div class="row">
          <button type="button" class="quiet" disabled={!cursor} onClick={() => setCursors(cursors.slice(0, -1))}>
            Previous
          </button>
          <button type="button" class="quiet" disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
            Next
          </button>
        </div>
      )}
    </>
  );
}
