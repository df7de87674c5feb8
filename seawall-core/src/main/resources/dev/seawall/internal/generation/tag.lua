-- A tag's generation is only ever replaced by a new random one, also when it was lost, and whenever a mark ends or lapses.
-- The value is '1:<random>:<known since>:<last invalidated>', and then its marks, or ':new' until an entry depends on the tag.
-- Version 0.1.0 takes a marked tag for a lost one.
local action, random, keepMillis = ARGV[1], ARGV[2], tonumber(ARGV[3])

-- Before any read, so that a new tag sends its own node no push. An entry that is about to be stored gives its life.
if action == 'read' then
  local fresh, entryMillis = table.concat({1, random, now, 0}, ':'), tonumber(ARGV[4])
  if entryMillis > 0 then
    redis.pcall('SET', KEYS[1], fresh, 'NX', 'PX', 2 * entryMillis)
  else
    redis.pcall('SET', KEYS[1], fresh .. ':new', 'NX', 'PX', keepMillis)
  end
end

local stored = redis.pcall('GET', KEYS[1])
local generation, known, cleared, suffix
if type(stored) == 'string' then
  generation, known, cleared, suffix = stored:match('^(1:' .. ('%x'):rep(16) .. ':(%d+):(%d+))(.*)$')
end
local isNew = suffix == ':new'
known = known and (isNew or suffix:gsub(':%x+=%d+', '') == '') and known
local marks = known and not isNew and suffix or ''
local lastWrite = known and tonumber(cleared) or 0
local left = redis.call('PTTL', KEYS[1])

local function save(value, millis)
  -- Once a script has begun to write, Redis lets it go on when memory is full.
  redis.call('PEXPIRE', KEYS[1], millis)
  redis.call('SET', KEYS[1], value, 'PX', millis)
  left = millis
end

local function replace(writtenAt, newMarks, millis)
  save(table.concat({1, random, known or now, writtenAt}, ':') .. newMarks, math.max(left, millis))
end

if action == 'invalidate' then
  replace(now, (liveMarks(marks, ARGV[4])), keepMillis)
  return {micros, random}
elseif action == 'mark' then
  local token, termMillis = ARGV[4], tonumber(ARGV[5])
  local others, lapsedAt = liveMarks(marks, token)
  replace(math.max(lastWrite, lapsedAt), others .. markOf(token, termMillis), termMillis + keepMillis)
elseif action == 'read' then
  local live, lapsedAt = liveMarks(marks)
  if not known then
    save(table.concat({1, random, now, 0, 'new'}, ':'), keepMillis)
  elseif lapsedAt > 0 then
    replace(math.max(lastWrite, lapsedAt), live, keepMillis)
  end
  -- One item, since only such a reply is watched.
  return string.format('%.0f %.0f ', now, left) .. redis.call('GET', KEYS[1])
elseif action == 'keep' and known and (isNew or left < keepMillis) then
  -- Twice what is needed, because every change is pushed to every reader.
  save(generation .. marks, 2 * keepMillis)
elseif isNew and (action == 'spare' and left > keepMillis or action == 'hold' and left < keepMillis) then
  redis.call('PEXPIRE', KEYS[1], keepMillis)
end
return left
