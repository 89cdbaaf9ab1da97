-- Lets requests through evenly spaced. State: `time level`, in the same parts as the token bucket.
-- A batch shares one reading of the clock, so the bucket holds one request or, if that is more, what leaks in this time.
local GRAIN_MS = 50

function LIMITERS.leaky_bucket(state, now, limit, windowMs)
  local time, level = string.match(state, '(%d+) (%d+)')
  level = (time and math.max(0, level - math.max(0, now - time) * limit) or 0) + windowMs
  local overflow = level - math.max(windowMs, limit * GRAIN_MS)
  if overflow > 0 then return nil, math.ceil(overflow / limit) end
  return string.format('%d %d', now, level)
end
