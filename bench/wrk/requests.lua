-- Sends one request again and again, with "%" replaced by a counter and "#" by the lines of a file in turn.
-- Prints one line of JSON when done.
-- Arguments: the request's head, its body, a prefix for the counter, and optionally the file.
local pieces, marks, values, prefix = {}, {}, nil, nil
local count = 0

function init(args)
  prefix = args[3]
  if args[4] then
    values = {}
    for line in io.lines(args[4]) do values[#values + 1] = line end
  end
  local counter = prefix .. '000000000'
  local length = #string.gsub(args[2], '[#%%]', { ['%'] = counter, ['#'] = values and values[1] })
  for text, mark in string.gmatch(args[1] .. 'Content-Length: ' .. length .. '\r\n\r\n' .. args[2], '([^#%%]*)(.?)') do
    pieces[#pieces + 1] = text
    pieces[#pieces + 1] = ''
    if mark ~= '' then marks[#pieces] = mark end
  end
end

function request()
  count = count + 1
  local counter = string.format('%s%09d', prefix, count)
  for at, mark in pairs(marks) do pieces[at] = mark == '#' and values[(count - 1) % #values + 1] or counter end
  return table.concat(pieces)
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format(
    '{"answers":%d,"refusals":%d,"failures":%d,"seconds":%f,"p50Ms":%f,"p99Ms":%f}\n',
    summary.requests, errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
