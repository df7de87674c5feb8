-- For the shortcuts of writes. Each stores its usual result at once, and puts the old bytes back if they need the general script.
-- One SET then both reads and writes. Unlike a GET, it does not track the key, so the writer is not pushed its own change.
-- If it fails, as when memory is full, nothing has changed and the general script runs.
local function swap(bytes, millis)
  return redis.pcall('SET', KEYS[1], bytes, 'GET', 'PX', millis)
end

local function restore(old)
  if type(old) == 'string' then
    redis.call('SET', KEYS[1], old, 'KEEPTTL')
  end
end

-- The end of a write signs the entry with a mark that lapsed at time 0. Any script that stores the entry drops it.
local function isSigned(old)
  return old:byte(1) == 0xEB and old:sub(8, 9) == '\0\1' and old:sub(18, 23) == '\0\0\0\0\0\0'
end

local function isUnmarked(old)
  return not old or type(old) == 'string' and (bit.band(old:byte(1) or 0, 8) == 0 or isSigned(old))
end

-- True if the entry is the reservation with this token and nothing else, so that no other write has touched it since.
local function isReserved(old, token)
  return type(old) == 'string' and #old == 41 and old:byte(1) == 0xEF and old:sub(8, 15) == token and old:sub(28, 35) == token
end

