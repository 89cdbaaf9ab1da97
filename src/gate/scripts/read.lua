#!lua flags=no-writes
-- Reads a gate's rules and counters at one instant.
-- ARGV: subjects whose tallies are wanted.
-- Returns { now, the state's fields and values, records, outbox entries, the oldest entry or '', tallies, loans }.
--@include common

local oldest = redis.call('XRANGE', OUTBOX, '-', '+', 'COUNT', 1)[1]
return {
  nowMs(),
  redis.call('HGETALL', STATE),
  redis.call('HLEN', ORDERS),
  redis.call('XLEN', OUTBOX),
  oldest and oldest[1] or '',
  getAll(TALLIES, ARGV),
  redis.call('HGETALL', LOANS),
}
