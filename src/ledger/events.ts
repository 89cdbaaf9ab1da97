import type { EventState, StoredEvent } from '../domain/event.ts';
import { type Db, empty, type Sql, sql } from './connect.ts';
import { type Page, type PageRequest, toPage } from './page.ts';
import { millis, ORDER_FIELDS, rowsOf, selectJson } from './select.ts';

const EVENT_FIELDS = sql`
  events.id AS sequence, type, snapshot, ${millis(sql`events.created_at`)} AS "createdAt", state,
  ${millis(sql`due_at`)} AS "dueAt", attempts, ${millis(sql`failing_since`)} AS "failingSince", last_error AS "lastError",
  (SELECT to_json(one) FROM (SELECT ${ORDER_FIELDS} FROM orders WHERE orders.id = events.order_id) one) AS "order"`;

async function updateEvents(db: Db, change: Sql, condition: Sql): Promise<StoredEvent[]> {
  const [row] = await db.$queryRaw<[{ json: string }]>`
    WITH changed AS (UPDATE events SET ${change} WHERE ${condition} RETURNING *)
    SELECT ${rowsOf(sql`SELECT ${EVENT_FIELDS} FROM changed events`)}::text AS json`;
  return JSON.parse(row.json);
}

export async function listEvents(
  db: Db,
  state: EventState | undefined,
  { limit, cursor = 0 }: PageRequest<number>,
): Promise<Page<StoredEvent, number>> {
  const inState = state === undefined ? empty : sql`AND state = ${state}`;
  const query = sql`SELECT ${EVENT_FIELDS} FROM events WHERE id > ${cursor} ${inState} ORDER BY id LIMIT ${limit + 1}`;
  return toPage(await selectJson<StoredEvent[]>(db, rowsOf(query)), limit, (event) => event.sequence);
}

/** Takes due events out of other senders' sight for `leaseMs`. If this sender dies, they simply fall due again. */
export function claimEvents(db: Db, limit: number, leaseMs: number): Promise<StoredEvent[]> {
  return updateEvents(
    db,
    sql`due_at = now() + ${leaseMs}::integer * interval '1 millisecond'`,
    sql`id = ANY(ARRAY(
      SELECT id FROM events WHERE state = 'pending' AND due_at <= now() ORDER BY due_at LIMIT ${limit} FOR UPDATE SKIP LOCKED))`,
  );
}

export interface Attempt {
  sequence: number;
  state: EventState;
  retryInMs: number;
  error: string | null;
}

export async function recordAttempts(db: Db, attempts: readonly Attempt[]): Promise<void> {
  await db.$executeRaw`
    UPDATE events SET
      state = given.state, attempts = attempts + 1, last_error = given.error,
      due_at = now() + given."retryInMs" * interval '1 millisecond',
      failing_since = CASE WHEN given.error IS NOT NULL THEN COALESCE(failing_since, now()) END
    FROM json_to_recordset(${JSON.stringify(attempts)}::json) given(sequence bigint, state text, "retryInMs" integer, error text)
    WHERE events.id = given.sequence AND events.id = ANY(${attempts.map(({ sequence }) => sequence)}::bigint[])`;
}

/** Makes an event due now, with a fresh three days of attempts. Never a rehearsal's. */
export async function reviveEvent(db: Db, sequence: number, createdAt: number): Promise<StoredEvent | undefined> {
  const [event] = await updateEvents(
    db,
    sql`state = 'pending', due_at = now(), attempts = 0, failing_since = NULL`,
    sql`id = ${sequence} AND ${millis(sql`created_at`)} = ${createdAt} AND state <> 'rehearsal'`,
  );
  return event;
}

/** Returns how many it deleted. */
export function pruneEvents(db: Db, keptDays: number, limit: number): Promise<number> {
  return db.$executeRaw`
    DELETE FROM events WHERE id = ANY(ARRAY(
      SELECT id FROM events WHERE state IN ('delivered', 'rehearsal') AND due_at < now() - ${keptDays}::integer * interval '1 day'
      ORDER BY due_at LIMIT ${limit}))`;
}

/** Stops counting at `limit`. */
export function countEvents(db: Db, state: EventState, limit: number): Promise<number> {
  return selectJson(db, sql`SELECT count(*) FROM (SELECT FROM events WHERE state = ${state} LIMIT ${limit}) found`);
}
