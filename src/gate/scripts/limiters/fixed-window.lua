-- Counts in a window that opens with its first request. State: `opened count`.
function LIMITERS.fixed_window(state, now, limit, windowMs)
  local opened, count = string.match(state, '(%d+) (%d+)')
  if not opened or now >= opened + windowMs then return string.format('%d 1', now) end
  if tonumber(count) >= limit then return nil, opened + windowMs - now end
  return string.format('%s %d', opened, count + 1)
end
