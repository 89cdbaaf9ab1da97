-- Sends one request again and again, with "#" in its path, headers and body replaced by a counter, or by the lines of a
-- file in turn. Prints one line of JSON when done.
-- Arguments: the request's head, its body, a prefix for the counter, and optionally the file.
local parts, values, prefix
local count = 0

function init(args)
  prefix = args[3]
  if args[4] then
    values = {}
    for line in io.lines(args[4]) do values[#values + 1] = line end
  end
  local width = values and #values[1] or #prefix + 9
  local _, marks = string.gsub(args[2], '#', '#')
  local text = args[1] .. 'Content-Length: ' .. (#args[2] + marks * (width - 1)) .. '\r\n\r\n' .. args[2]
  parts = {}
  for part in string.gmatch(text .. '#', '([^#]*)#') do parts[#parts + 1] = part end
end

function request()
  count = count + 1
  return table.concat(parts, values and values[(count - 1) % #values + 1] or string.format('%s%09d', prefix, count))
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format(
    '{"answers":%d,"refusals":%d,"failures":%d,"seconds":%f,"p50Ms":%f,"p99Ms":%f}\n',
    summary.requests, errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
