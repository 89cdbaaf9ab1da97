-- Bans, the challenge and rate limits, for reserve.lua's batch. `screenings` has, for each request, '1' or '0' for
-- whether it has a valid pass, or '2' if it has been screened already, and then its IP address if known.
-- Returns `check(index)`, which gives a refusal or nothing, and `save()`. Returns nothing if the sale screens nobody.
--@include limiters
--@include meter

local function openScreen(terms, shard, screenings, now)
  local anyBans = redis.call('EXISTS', BANS, AUTO_BANS) > 0
  if not (anyBans or terms.challenge or terms.rateLimits[1]) then return end

  local passes, ips, seen = {}, {}, 0
  for pass, ip in string.gmatch(screenings, '(%d)([^,]*)') do
    seen = seen + 1
    passes[seen], ips[seen] = pass, ip
  end

  -- Whom a ban could name: each request's buyer, and then each one's IP address.
  local targets, banned, newBans = {}, {}, {}
  if anyBans or terms.autoBan ~= cjson.null then
    for index = 1, count do targets[index] = 'b' .. cjson.decode(requests[index])[5] end
    for index = 1, count do targets[count + index] = 'i' .. ips[index] end
  end
  for _, key in ipairs(anyBans and { BANS, AUTO_BANS } or {}) do
    for index, score in ipairs(redis.call('ZMSCORE', key, unpack(targets))) do
      if score and tonumber(score) > now then banned[targets[index]] = true end
    end
  end

  local meters, callers, needsIp = {}, { ip = ips }, false
  for slot, rule in ipairs(terms.rateLimits) do
    if not callers[rule.per] then
      local list = {}
      for index = 1, count do
        local buyer = string.sub(subjectLists[index], 1, SUBJECT_LENGTH)
        list[index] = rule.per == 'buyer' and buyer or rule.per == 'request' and buyer .. hashes[index] or 'all'
      end
      callers[rule.per] = list
    end
    needsIp = needsIp or rule.per == 'ip'
    -- Each shard has a share, and the shares add up to the limit.
    if rule.per == 'sale' then rule.limit = math.floor((rule.limit + shard) / terms.shards) end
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

  local screen, states = {}, {}
  function screen.check(index)
    if passes[index] == '2' then return end
    if banned[targets[index]] or banned[targets[count + index]] then return 'banned' end
    if needsIp and ips[index] == '' then return 'required clientIp' end
    if terms.challenge and passes[index] == '0' then return 'challenge_required' end

    local waitMs, blamed
    for slot, meter in ipairs(meters) do
      local state, ms = meter.try(callers[meter.per][index])
      states[slot] = state
      if not state then
        waitMs, blamed = math.max(waitMs or 0, ms), blamed or {}
        -- A crowded sale is nobody's fault.
        if meter.per ~= 'sale' then blamed[meter.per == 'ip' and count + index or index] = true end
      end
    end
    if waitMs then
      for at in pairs(autoBan ~= cjson.null and blamed or {}) do strike(targets[at]) end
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
