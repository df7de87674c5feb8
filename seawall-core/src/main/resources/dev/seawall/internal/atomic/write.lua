-- A write applies only to the version that it was computed from, so at most once, however often and late it arrives.
-- When it is sent again, the history tells whether it applied the first time, if that still reaches back far enough.
local id, expected, new, lifeMillis, waited = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5] == 'queued'
local resent = ARGV[6] == 'resent'
local MOST_REMEMBERED, IDLE_SECONDS = 128, 60

local now = redis.call('TIME')[1]
local version = history:sub(1, #UNSET)

if history:find(id, 1, true) then
  -- A write, so that the wait for a replica covers the first one too.
  redis.call('HSET', KEYS[1], 'written', now)
  return {'applied'}
elseif resent and expected == UNSET then
  -- The one version that can come back: the first write may have applied, and expired with its history.
  return {'forgotten'}
elseif version ~= expected then
  return {history:find(expected, 1, true) and 'overtaken' or 'forgotten'}
elseif queued and not waited then
  return {'overtaken'}
end

local kept = (written and now - written > IDLE_SECONDS) and 1 or MOST_REMEMBERED - 1
redis.call('HSET', KEYS[1], 'format', '1', 'history', id .. history:sub(1, kept * #UNSET), 'written', now, 'value', new)
redis.call('HDEL', KEYS[1], 'queued', new == '' and 'value' or '')
if new == '' or lifeMillis ~= '0' then
  redis.call('PEXPIRE', KEYS[1], new == '' and EMPTY_MILLIS or lifeMillis)
else
  redis.call('PERSIST', KEYS[1])
end
return {'applied'}
