import { APPLICATION_NAME, type Db, IDLE_IN_TRANSACTION_MAX_MS } from './connect.ts';

/**
 * Ends Rushgate's own transactions whose client has gone silent in the middle of a statement. Postgres counts those as
 * active, so none of its timeouts frees their row locks. Returns how many.
 */
export function endFrozenSessions(db: Db): Promise<number> {
  return db.$executeRaw`
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND application_name = ${APPLICATION_NAME}
      AND backend_xid IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
      AND state_change < clock_timestamp() - ${IDLE_IN_TRANSACTION_MAX_MS}::integer * interval '1 millisecond'`;
}
