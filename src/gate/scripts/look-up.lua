#!lua flags=no-writes
-- Tells what the gate knows of some orders.
-- ARGV: order ids.
-- Returns { answers, the sale's shards, terms, items }.
-- An answer is 'unknown', 'settled', or { outbox entry, packed request }.
-- Terms and items come only if an order is queued.
--@include common

local answers, anyQueued = {}, false
for index, record in ipairs(getAll(ORDERS, ARGV)) do
  answers[index] = record and 'settled' or 'unknown'
  if record and string.sub(record, 1, 1) == 'q' then
    local _, _, _, _, entry = string.match(record, RECORD)
    local found = redis.call('XRANGE', OUTBOX, entry, entry)[1]
    answers[index] = found and { entry, found[2][4] } or 'unknown'
    anyQueued = true
  end
end
if not anyQueued then return { answers, redis.call('HGET', STATE, 'shards') } end
return { answers, unpack(redis.call('HMGET', STATE, 'shards', 'terms', 'items')) }
