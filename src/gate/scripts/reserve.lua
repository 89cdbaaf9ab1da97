#!lua
-- Decides a batch of order requests, and takes the units of those it accepts.
-- ARGV: the most orders that may be queued, the screenings (see screen.lua), then one packed request each (see
--       domain/message.ts).
-- Returns one answer per request, joined by commas. In order of precedence:
--   queued <outbox entry> | <status> | key_reused      a known id
--   not_loaded
--   items_required | unknown_sku <line>
--   banned | required clientIp | challenge_required | rate_limited <milliseconds to wait>
--   ended | not_started | paused
--   required <limit's name>
--   limit_reached <limit's name>
--   sold_out <line> | all_held <line>
--   overloaded
--   queued <outbox entry>
-- Lines count from 0.
--@include common
--@include screen

local LIMIT_NAMES = { b = 'perBuyer', a = 'perAddress', p = 'perPhone' }

local queuedMax = tonumber(ARGV[1])
local requests, ids = {}, {}
for index = 1, #ARGV - 2 do
  requests[index] = cjson.decode(ARGV[index + 2])
  ids[index] = requests[index][1]
end
local records = getAll(ORDERS, ids)

local open, termsJson, onlySku = unpack(redis.call('HMGET', STATE, 'open', 'terms', 'onlySku'))
local terms = open and cjson.decode(termsJson)
local defaultLines = onlySku and { { onlySku, 1 } }
local room = queuedMax - redis.call('XLEN', OUTBOX)

local closed, screen
if terms then
  local now = nowMs()
  screen = openScreen(terms, requests, ARGV[2], now)
  if terms.endsAt ~= cjson.null and now >= terms.endsAt then
    closed = 'ended'
  elseif terms.startsAt ~= cjson.null and now < terms.startsAt then
    closed = 'not_started'
  elseif terms.paused then
    closed = 'paused'
  end
end

local tallies = {}
if terms and not closed then
  local subjects = {}
  for _, request in ipairs(requests) do
    for _, subject in ipairs(request[3]) do subjects[#subjects + 1] = subject end
  end
  for index, units in ipairs(getAll(TALLIES, subjects)) do tallies[subjects[index]] = tonumber(units) or 0 end
end

local items = {}
local function itemOf(sku)
  if items[sku] == nil then
    local entry = redis.call('HGET', STATE, 'item:' .. sku)
    items[sku] = false
    if entry then
      local position, stock = string.match(entry, '(%d+) (%d+)')
      local counts = redis.call('HMGET', STATE, 'queued:' .. position, 'held:' .. position, 'confirmed:' .. position, 'writtenOff:' .. position)
      local queued, held = tonumber(counts[1]) or 0, tonumber(counts[2]) or 0
      local left = stock - queued - held - (counts[3] or 0) - (counts[4] or 0)
      items[sku] = { position = position, left = left, queued = queued, held = held, taken = 0 }
    end
  end
  return items[sku]
end

local function stockRefusal(lines)
  local refusal
  for index, line in ipairs(lines) do
    local item = items[line[1]]
    if item.left - item.taken < line[2] then
      -- If nobody paid, all that is queued or held would be free again, this batch's units included.
      local freeAtBest = item.left + item.held + (terms.holdSeconds == cjson.null and -item.taken or item.queued)
      if freeAtBest < line[2] then return 'sold_out ' .. (index - 1) end
      refusal = refusal or 'all_held ' .. (index - 1)
    end
  end
  return refusal
end

local function limitRefusal(subjects, units)
  local refusal
  for letter, name in pairs(LIMIT_NAMES) do
    local limit = terms.limits[name]
    if limit then
      local subject
      for _, one in ipairs(subjects) do
        if string.sub(one, 1, 1) == letter then subject = one end
      end
      if not subject then return 'required ' .. name end
      if tallies[subject] + units > limit then refusal = 'limit_reached ' .. name end
    end
  end
  return refusal
end

local function refusalOf(position, lines, subjects)
  if not terms then return 'not_loaded' end
  if not lines then return 'items_required' end
  local units = 0
  for index, line in ipairs(lines) do
    if not itemOf(line[1]) then return 'unknown_sku ' .. (index - 1) end
    units = units + line[2]
  end
  local refusal = screen.check(position) or closed or limitRefusal(subjects, units) or stockRefusal(lines)
  return refusal or (room <= 0 and 'overloaded'), units
end

-- Takes the units in this script's memory, and returns the record without its outbox entry.
local function take(hash, lines, subjects, units)
  local packedLines
  for _, line in ipairs(lines) do
    local item = items[line[1]]
    item.taken = item.taken + line[2]
    packedLines = (packedLines and packedLines .. ',' or '') .. item.position .. ':' .. line[2]
  end
  for _, subject in ipairs(subjects) do tallies[subject] = tallies[subject] + units end
  room = room - 1
  return 'q|' .. hash .. '|' .. packedLines .. '|' .. table.concat(subjects, ',') .. '|'
end

-- A script that fails midway is not rolled back, so everything is decided before anything is written.
local answers, accepted, acceptedAt, repeats = {}, {}, {}, {}
for index, request in ipairs(requests) do
  local id, hash, subjects = request[1], request[2], request[3]
  local first = acceptedAt[id]
  if records[index] then
    local letter, knownHash, _, _, entry = string.match(records[index], RECORD)
    answers[index] = knownHash ~= hash and 'key_reused' or letter == 'q' and 'queued ' .. entry or STATUS[letter]
  elseif first then
    if requests[first][2] == hash then repeats[index] = first else answers[index] = 'key_reused' end
  else
    local lines = #request[4] > 0 and request[4] or defaultLines
    local refusal, units = refusalOf(index, lines, subjects)
    if refusal then
      answers[index] = refusal
    else
      records[index] = take(hash, lines, subjects, units)
      accepted[#accepted + 1] = index
      acceptedAt[id] = index
    end
  end
end

local newRecords, newTallies = {}, {}
for _, index in ipairs(accepted) do
  local entry = redis.call('XADD', OUTBOX, '*', 'record', records[index], 'request', ARGV[index + 2])
  answers[index] = 'queued ' .. entry
  newRecords[#newRecords + 1] = ids[index]
  newRecords[#newRecords + 1] = records[index] .. entry
  for _, subject in ipairs(requests[index][3]) do
    newTallies[#newTallies + 1] = subject
    newTallies[#newTallies + 1] = tallies[subject]
  end
end
callWithAll('HSET', ORDERS, newRecords)
callWithAll('HSET', TALLIES, newTallies)
for _, item in pairs(items) do
  if item and item.taken > 0 then redis.call('HINCRBY', STATE, 'queued:' .. item.position, item.taken) end
end
if screen then screen.save() end

for index, first in pairs(repeats) do answers[index] = answers[first] end
return table.concat(answers, ',')
