-- A watch keeps its version until it has expired, and each change gives the registry a higher version than any before.
-- In the generations hash, 's' is the registry's version, and 's:<watch>' is '<version that added it>:<kept until>'.
-- Versions are times in microseconds, so they outgrow a lost hash.
local keepMillis, maxWatches = tonumber(ARGV[1]), tonumber(ARGV[2])
local FIRST_WATCH, WATCHES_WORTH_A_LOG = 3, 32

local hadLog = type(redis.pcall('HGET', KEYS[1], '')) == 'string'
if not prepare('1') then
  return 0
end
local micros = time[1] * 1000000 + time[2]
local version = string.format('%.0f', math.max(micros, (tonumber(redis.call('HGET', KEYS[1], 's')) or 0) + 1))

local count = 0
eachField('s:', function(field, text)
  if (tonumber(text:match('^%d+:(%d+)$')) or 0) < now then
    redis.call('HDEL', KEYS[1], field)
  else
    count = count + 1
  end
end)
for i = FIRST_WATCH, #ARGV do
  local field = 's:' .. ARGV[i]
  local added, ends = (redis.call('HGET', KEYS[1], field) or ''):match('^(%d+):(%d+)$')
  if added or count < maxWatches then
    count = added and count or count + 1
    set(field, string.format('%s:%.0f', added or version, math.max(tonumber(ends) or 0, now + keepMillis)))
  end
end
set('s', version)
-- The log of Declarations.java starts anew, so that nodes read the whole hash once, and not every second.
if hadLog or count > WATCHES_WORTH_A_LOG then
  set('', version .. ' 0 start\n')
end
return 1
