#!lua flags=allow-oom
-- Gives some of this shard's free units to another.
-- ARGV: this shard, the borrower, the item's position, and the units. It gives fewer if it has fewer.
-- Returns all that it has ever given that borrower of that item.
--@include common
--@include loans
--@include stock

local from, to, position, units = unpack(ARGV)
local item = cjson.decode(redis.call('HGET', STATE, 'items') or '[]')[position + 1]
if item then
  raiseTotal(from, from, to, position, math.min(tonumber(units), readStock(item.sku).left + borrowedOf(position)))
end
return totalOf(from, to, position)
