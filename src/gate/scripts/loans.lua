-- A shard keeps the running total of each loan that it is a side of, as `from to position`, and under `position` alone
-- what they come to for it: borrowed less lent.
local function borrowedOf(position)
  return tonumber(redis.call('HGET', LOANS, position)) or 0
end

local function totalOf(from, to, position)
  return tonumber(redis.call('HGET', LOANS, from .. ' ' .. to .. ' ' .. position)) or 0
end

local function raiseTotal(shard, from, to, position, units)
  if units <= 0 then return end
  redis.call('HINCRBY', LOANS, from .. ' ' .. to .. ' ' .. position, units)
  redis.call('HINCRBY', LOANS, position, shard == to and units or -units)
end
