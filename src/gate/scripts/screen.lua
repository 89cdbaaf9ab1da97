-- Bans, the challenge and rate limits, for a batch. `screenings` has, for each request, '1' or '0' for whether it has a
-- valid pass, and then its IP address if known. Returns `check(index)`, which gives a refusal or nothing, and `save()`.
--@include limiters
--@include meter

local function openScreen(terms, requests, screenings, now)
  local anyBans = redis.call('EXISTS', BANS, AUTO_BANS) > 0
  if not (anyBans or terms.challenge or terms.rateLimits[1]) then return { check = function() end, save = function() end } end

  local passed, callers = {}, { buyer = {}, ip = {}, sale = {}, request = {} }
  for pass, ip in string.gmatch(screenings, '([01])([^,]*)') do
    local index = #passed + 1
    passed[index] = pass == '1'
    callers.ip[index] = 'i' .. ip
    callers.buyer[index] = 'b' .. requests[index][5]
  end
  local targets = { unpack(callers.buyer) }
  for index, ip in ipairs(callers.ip) do targets[#requests + index] = ip end

  local banned, newBans = {}, {}
  for _, key in ipairs(anyBans and { BANS, AUTO_BANS } or {}) do
    for index, score in ipairs(redis.call('ZMSCORE', key, unpack(targets))) do
      if score and tonumber(score) > now then banned[targets[index]] = true end
    end
  end

  local meters, needsIp = {}, false
  for slot, rule in ipairs(terms.rateLimits) do
    if rule.per == 'sale' or rule.per == 'request' then
      for index, request in ipairs(requests) do
        callers[rule.per][index] = rule.per == 'sale' and 's' or request[3][1] .. request[2]
      end
    end
    needsIp = needsIp or rule.per == 'ip'
    meters[slot] = openMeter(slot, rule, callers[rule.per], now)
  end

  local autoBan, strikes = terms.autoBan, nil
  local function strike(target)
    if banned[target] then return end
    -- The last strike is the one that this limiter refuses.
    local rule = { per = 'strike', algorithm = 'sliding_window', limit = autoBan.after - 1, windowSeconds = autoBan.withinSeconds }
    strikes = strikes or openMeter(0, rule, targets, now)
    local state = rule.limit > 0 and strikes.try(target)
    strikes.set(target, state or '')
    if state then return end
    banned[target] = true
    newBans[#newBans + 1] = now + autoBan.forSeconds * 1000
    newBans[#newBans + 1] = target
  end

  local screen = {}
  function screen.check(index)
    if banned[callers.buyer[index]] or banned[callers.ip[index]] then return 'banned' end
    if needsIp and callers.ip[index] == 'i' then return 'required clientIp' end
    if terms.challenge and not passed[index] then return 'challenge_required' end

    local states, waitMs, blamed = {}, nil, nil
    for slot, meter in ipairs(meters) do
      local state, ms = meter.try(callers[meter.per][index])
      states[slot] = state
      if not state then
        waitMs, blamed = math.max(waitMs or 0, ms), blamed or {}
        -- A crowded sale is nobody's fault.
        if meter.per ~= 'sale' then blamed[callers[meter.per == 'ip' and 'ip' or 'buyer'][index]] = true end
      end
    end
    if waitMs then
      for target in pairs(autoBan ~= cjson.null and blamed or {}) do strike(target) end
      return 'rate_limited ' .. waitMs
    end
    -- Only a request that passes every limit counts against any.
    for slot, meter in ipairs(meters) do meter.set(callers[meter.per][index], states[slot]) end
  end

  function screen.save()
    for _, meter in ipairs(meters) do meter.save() end
    if strikes then strikes.save() end
    if #newBans == 0 then return end
    redis.call('ZREMRANGEBYSCORE', AUTO_BANS, '-inf', now)
    callWithAll('ZADD', AUTO_BANS, newBans)
    redis.call('PEXPIREAT', AUTO_BANS, redis.call('ZRANGE', AUTO_BANS, -1, -1, 'WITHSCORES')[2])
  end
  return screen
end
