-- A tag's generation is only ever replaced by a new random one, also when it was lost.
-- The value is '1:<random>:<known since>:<last invalidated>', with ':new' after it until an entry depends on the tag.
local action, random, keepMillis = ARGV[1], ARGV[2], tonumber(ARGV[3])

-- Before any read, so that a new tag sends its own node no push.
if action == 'read' then
  redis.pcall('SET', KEYS[1], table.concat({1, random, now, 0, 'new'}, ':'), 'NX', 'PX', keepMillis)
end

local stored = redis.pcall('GET', KEYS[1])
local generation, known, suffix
if type(stored) == 'string' then
  generation, known, suffix = stored:match('^(1:' .. ('%x'):rep(16) .. ':(%d+):%d+)(.*)$')
end
local isNew = suffix == ':new'
known = (isNew or suffix == '') and known
local left = redis.call('PTTL', KEYS[1])

local function save(value, millis)
  -- Once a script has begun to write, Redis lets it go on when memory is full.
  redis.call('PEXPIRE', KEYS[1], millis)
  redis.call('SET', KEYS[1], value, 'PX', millis)
  left = millis
end

if action == 'invalidate' then
  save(table.concat({1, random, known or now, now}, ':'), math.max(left, keepMillis))
elseif action == 'read' then
  if not known then
    save(table.concat({1, random, now, 0, 'new'}, ':'), keepMillis)
  end
  -- One item, since only such a reply is watched.
  return string.format('%.0f ', now) .. redis.call('GET', KEYS[1])
elseif action == 'keep' and known and (isNew or left < keepMillis) then
  -- Twice what is needed, because every change is pushed to every reader.
  save(generation, 2 * keepMillis)
elseif isNew and (action == 'spare' and left > keepMillis or action == 'hold' and left < keepMillis) then
  redis.call('PEXPIRE', KEYS[1], keepMillis)
end
return left
