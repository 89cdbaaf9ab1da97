#!lua flags=allow-oom
-- Deletes the gate of a sale that the ledger has archived or does not know.
-- ARGV: the load id and version that the caller saw before it read the ledger.
-- Returns 1, or 0 if the gate has changed since: the sale may just have been created.
--@include common

local loadId, version = unpack(redis.call('HMGET', STATE, 'loadId', 'version'))
if loadId ~= ARGV[1] or version ~= ARGV[2] then return 0 end
redis.call('UNLINK', unpack(KEYS))
return 1
