-- Never lets more than `limit` through in any window. State: `time count,` for each slice of the window that had
-- requests, oldest first. A slice counts until its last request leaves the window, which keeps the state small.
local SLICES = 32

function LIMITERS.sliding_window(state, now, limit, windowMs)
  local first, last, firstTime, lastTime, lastCount
  local total = 0
  for at, time, count in string.gmatch(state, '()(%d+) (%d+),') do
    if time + windowMs > now then
      first, firstTime = first or at, firstTime or time
      last, lastTime, lastCount = at, time, count
      total = total + count
    end
  end
  if total >= limit then return nil, firstTime + windowMs - now end
  if not first then return string.format('%d 1,', now) end
  if math.floor(lastTime * SLICES / windowMs) < math.floor(now * SLICES / windowMs) then
    return string.format('%s%d 1,', string.sub(state, first), now)
  end
  return string.format('%s%d %d,', string.sub(state, first, last - 1), math.max(now, lastTime), lastCount + 1)
end
