-- A mode is only ever replaced by one of a later version, and nothing that was cached outlives a step towards 'normal'.
-- A field 'm:<cache>', or 'm:' for the fleet, holds '<version>:<mode>'. A version is the time of the change, so it
-- outgrows one that Redis has lost. A restore brings its own, and clears too: the clear of its change was lost with it.
local fresh, field, generation = ARGV[1] .. ':' .. now, ARGV[2], ARGV[3]
local isRestore, mode, knownVersion, modeIfUnset = ARGV[4] == 'restore', ARGV[5], tonumber(ARGV[6]), ARGV[7]
local KEEP_MILLIS = 7 * 24 * 3600 * 1000

local function strictness(name)
  return ({normal = 0, shadow = 1})[name] or 2
end

if not prepare('1') then
  set('format', '1', 'epoch', fresh)
end
local digits, stored = (redis.call('HGET', KEYS[1], field) or ''):match('^(%d+):(%l+)$')
if not digits or #digits > 15 then
  digits, stored = '-1', modeIfUnset
end
local storedVersion = tonumber(digits)

local version = isRestore and knownVersion or math.max(now, storedVersion + 1, knownVersion + 1)
if version > storedVersion or (version == storedVersion and strictness(mode) > strictness(stored)) then
  set(field, string.format('%.0f:%s', version, mode))
  if isRestore or strictness(mode) < strictness(stored) then
    set(generation, fresh)
  end
end
redis.call('PEXPIRE', KEYS[1], KEEP_MILLIS)
return 0
