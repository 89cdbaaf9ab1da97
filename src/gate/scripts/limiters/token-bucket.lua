-- Holds `limit` tokens and refills evenly. State: `time missing`.
-- A token is `windowMs` parts and `limit` parts return each millisecond, so that the sums stay whole numbers.
function LIMITERS.token_bucket(state, now, limit, windowMs)
  local time, missing = string.match(state, '(%d+) (%d+)')
  missing = (time and math.max(0, missing - math.max(0, now - time) * limit) or 0) + windowMs
  if missing > limit * windowMs then return nil, math.ceil(missing / limit) - windowMs end
  return string.format('%d %d', now, missing)
end
