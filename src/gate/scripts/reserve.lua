#!lua
-- Decides a batch of order requests, and takes the units of those it accepts.
-- ARGV: the most orders that may be queued, the screenings (see screen.lua), then five columns of one value per request:
--       id, request hash, subjects joined by commas, lines as JSON, and the packed request (see domain/message.ts).
--       In columns, because decoding each request would cost more than deciding it.
-- Returns one answer per request, joined by commas. In order of precedence:
--   queued <outbox entry> | <status> | key_reused      a known id
--   misrouted <shards>                                 another shard's order
--   not_loaded
--   items_required | unknown_sku <line>
--   banned | required clientIp | challenge_required | rate_limited <milliseconds to wait>
--   ended | not_started | paused
--   required <limit's name> | limit_reached <limit's name>
--   sold_out <line> | all_held <line> | short <version>    a shard cannot tell whether the sale is sold out
--   overloaded
--   queued <outbox entry>
-- Lines count from 0.
--@include common

local LIMIT_NAMES = { b = 'perBuyer', a = 'perAddress', p = 'perPhone' }
local SUBJECT_LENGTH = 17

local count = (#ARGV - 2) / 5
local function column(place) return { unpack(ARGV, 3 + place * count, 2 + (place + 1) * count) } end
local ids, hashes, subjectLists, asks, requests = column(0), column(1), column(2), column(3), column(4)

--@include loans
--@include screen
--@include stock

local records = getAll(ORDERS, ids)
local open, termsJson, onlySku, version, shard = unpack(redis.call('HMGET', STATE, 'open', 'terms', 'onlySku', 'version', 'shard'))
local terms = open and cjson.decode(termsJson)
local shards = terms and terms.shards or 1
local room = math.ceil(ARGV[1] / shards) - redis.call('XLEN', OUTBOX)

local closed, screen
if terms then
  local now = nowMs()
  screen = openScreen(terms, shard, ARGV[2], now)
  if terms.endsAt ~= cjson.null and now >= terms.endsAt then
    closed = 'ended'
  elseif terms.startsAt ~= cjson.null and now < terms.startsAt then
    closed = 'not_started'
  elseif terms.paused then
    closed = 'paused'
  end
end

-- The subjects of request `index` are those from `firstSubject[index]` to just before the next request's.
local subjects, firstSubject, tallies, limits = {}, { 1 }, {}, {}
if terms and not closed then
  local total = 0
  for index, list in ipairs(subjectLists) do
    for at = 1, #list, SUBJECT_LENGTH + 1 do
      total = total + 1
      subjects[total] = #list == SUBJECT_LENGTH and list or string.sub(list, at, at + SUBJECT_LENGTH - 1)
    end
    firstSubject[index + 1] = total + 1
  end
  for index, units in ipairs(getAll(TALLIES, subjects)) do tallies[subjects[index]] = units and tonumber(units) or 0 end
  for letter, name in pairs(LIMIT_NAMES) do
    if terms.limits[name] then limits[#limits + 1] = { byte = string.byte(letter), name = name, units = terms.limits[name] } end
  end
end

local items = {}
local function itemOf(sku)
  if items[sku] == nil then
    local item = readStock(sku)
    if item then item.taken, item.left = 0, item.left + (shards > 1 and borrowedOf(item.position) or 0) end
    items[sku] = item
  end
  return items[sku]
end

local function readCart(ask)
  if not terms then return { refusal = 'not_loaded' } end
  local lines = cjson.decode(ask)
  if #lines == 0 and not onlySku then return { refusal = 'items_required' } end
  local cart, packed = { units = 0 }, {}
  for index, line in ipairs(#lines > 0 and lines or { { sku = onlySku, quantity = 1 } }) do
    local item, about = itemOf(line.sku), ' ' .. (index - 1)
    if not item then return { refusal = 'unknown_sku' .. about } end
    cart[index] = { item = item, quantity = line.quantity, about = about }
    cart.units = cart.units + line.quantity
    packed[index] = item.position .. ':' .. line.quantity
  end
  cart.packed = table.concat(packed, ',')
  return cart
end

local function stockRefusal(cart)
  local refusal
  for index = 1, #cart do
    local line = cart[index]
    local item = line.item
    if item.left - item.taken < line.quantity then
      if shards > 1 then return 'short ' .. version end
      -- If nobody paid, all that is queued or held would be free again, this batch's units included.
      local freeAtBest = item.left + item.held + (terms.holdSeconds == cjson.null and -item.taken or item.queued)
      if freeAtBest < line.quantity then return 'sold_out' .. line.about end
      refusal = refusal or 'all_held' .. line.about
    end
  end
  return refusal
end

local function limitRefusal(index, units)
  local refusal
  for place = 1, #limits do
    local limit, tally = limits[place], nil
    for at = firstSubject[index], firstSubject[index + 1] - 1 do
      if string.byte(subjects[at]) == limit.byte then tally = tallies[subjects[at]] end
    end
    if not tally then return 'required ' .. limit.name end
    if tally + units > limit.units then refusal = 'limit_reached ' .. limit.name end
  end
  return refusal
end

-- Takes the units in this script's memory.
local function take(index, cart)
  for place = 1, #cart do cart[place].item.taken = cart[place].item.taken + cart[place].quantity end
  for at = firstSubject[index], firstSubject[index + 1] - 1 do tallies[subjects[at]] = tallies[subjects[at]] + cart.units end
  room = room - 1
end

-- A script that fails midway is not rolled back, so everything is decided before anything is written.
local answers, accepted, acceptedAt, repeats, carts = {}, {}, {}, {}, {}
for index = 1, count do
  local first = acceptedAt[ids[index]]
  if records[index] then
    local letter, knownHash, _, _, entry = string.match(records[index], RECORD)
    answers[index] = knownHash ~= hashes[index] and 'key_reused' or letter == 'q' and 'queued ' .. entry or STATUS[letter]
  elseif first then
    answers[index] = 'key_reused'
    if hashes[first] == hashes[index] then repeats[index] = first end
  elseif shards > 1 and math.floor(tonumber(string.sub(ids[index], 1, 4), 16) * shards / 65536) ~= tonumber(shard) then
    answers[index] = 'misrouted ' .. shards
  else
    local cart = carts[asks[index]] or readCart(asks[index])
    carts[asks[index]] = cart
    answers[index] = cart.refusal or (screen and screen.check(index)) or closed or limitRefusal(index, cart.units)
      or stockRefusal(cart) or (room <= 0 and 'overloaded')
    if not answers[index] then
      take(index, cart)
      accepted[#accepted + 1] = index
      acceptedAt[ids[index]] = index
    end
  end
end

local newRecords, newTallies, tallyFields = {}, {}, 0
-- Redis turns a number into text far more slowly than this does.
local texts = setmetatable({}, { __index = function(known, units) known[units] = tostring(units) return known[units] end })
for place, index in ipairs(accepted) do
  local record = 'q|' .. hashes[index] .. '|' .. carts[asks[index]].packed .. '|' .. subjectLists[index] .. '|'
  local entry = redis.call('XADD', OUTBOX, '*', 'record', record, 'request', requests[index])
  answers[index] = 'queued ' .. entry
  newRecords[2 * place - 1], newRecords[2 * place] = ids[index], record .. entry
  for at = firstSubject[index], firstSubject[index + 1] - 1 do
    newTallies[tallyFields + 1], newTallies[tallyFields + 2] = subjects[at], texts[tallies[subjects[at]]]
    tallyFields = tallyFields + 2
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
