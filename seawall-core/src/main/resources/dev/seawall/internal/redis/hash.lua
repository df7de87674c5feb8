local function storedFormat()
  local stored = redis.pcall('HGET', KEYS[1], 'format')
  if type(stored) == 'table' and not stored.err:find('WRONGTYPE') then
    error(stored)
  end
  return stored
end

local function isNewer(stored, version)
  return type(stored) == 'string' and stored:find('^%d+$') ~= nil and tonumber(stored) > tonumber(version)
end

-- Afterwards the key is a hash of this format, or is absent. One of a newer format is left alone, and ends the script.
-- The write up front lets the script finish when memory is full.
local function prepare(version)
  local stored = storedFormat()
  if isNewer(stored, version) then
    error('the hash has a newer format')
  end
  if stored == version then
    redis.call('HDEL', KEYS[1], '')
    return true
  end
  redis.call('DEL', KEYS[1])
  return false
end

local function set(...)
  redis.call('HSET', KEYS[1], ...)
end

local function eachField(prefix, action)
  local fields = redis.call('HGETALL', KEYS[1])
  for i = 1, #fields, 2 do
    if fields[i]:sub(1, #prefix) == prefix then
      action(fields[i], fields[i + 1])
    end
  end
end

