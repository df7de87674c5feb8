-- An entry with a live mark has no value and no reader's lease, and every entry has an expiry.
-- This prelude reads and writes the format that Entry.java describes.
local FORMAT, QUIET, WRITTEN, LEASE, MARKS, MORE = 0xE0, 1, 2, 4, 8, 16
local FURTHEST = now + 600000
-- The end of a lease whose load has outlasted maxLoadTime and still runs.
local OVERDUE = 1
-- A value of this shape records the TTL of the next one.
local TTL_SHAPE = 'TTL:'

local function empty()
  return {marks = {}, values = {}}
end

local function parse(bytes)
  local entry, flags, at = empty(), bytes:byte(1), 2
  assert(flags >= FORMAT)
  local function has(flag)
    return bit.band(flags, flag) ~= 0
  end
  local function text(length)
    at = at + length
    assert(at <= #bytes + 1)
    return bytes:sub(at - length, at - 1)
  end
  local function number(length)
    local value = 0
    for i = at, at + length - 1 do
      value = value * 256 + bytes:byte(i)
    end
    at = at + length
    return value
  end

  if has(QUIET) then
    entry.quiet, entry.written = number(6), has(WRITTEN)
    assert(entry.quiet < FURTHEST)
  end
  if has(LEASE) then
    local token, ends, generation = text(8), number(6), text(4)
    assert(ends < FURTHEST)
    entry.lease = {token = token, ends = ends, generation = generation}
  end
  for _ = 1, has(MARKS) and number(2) or 0 do
    local token, ends = text(8), number(6)
    assert(ends < FURTHEST)
    if ends > now then
      entry.marks[token] = ends
    else
      -- A dead writer's mark decays into a tombstone.
      entry.quiet, entry.written = math.max(entry.quiet or 0, ends), true
    end
  end
  for i = 1, has(MORE) and number(1) or 0 do
    local generation, shape, deadline, payload = text(4), text(4), number(6), text(number(4))
    entry.values[i] = {generation = generation, shape = shape, deadline = deadline, payload = payload}
  end
  if at <= #bytes then
    local generation, shape, deadline = text(4), text(4), number(6)
    table.insert(entry.values, {generation = generation, shape = shape, deadline = deadline, payload = bytes:sub(at)})
  end
  return entry
end

-- Whatever is not an entry reads as an empty one, and is overwritten. A shortcut may have fetched the bytes.
local function read(fetched)
  local bytes = fetched or redis.pcall('GET', KEYS[1])
  if type(bytes) == 'string' then
    local sound, entry = pcall(parse, bytes)
    if sound then
      return entry
    end
  elseif bytes and not bytes.err:find('WRONGTYPE') then
    error(bytes)
  end
  return empty()
end

local function format(entry)
  local flags, parts = FORMAT, {''}
  if entry.quiet then
    flags = flags + QUIET + (entry.written and WRITTEN or 0)
    table.insert(parts, struct.pack('>I6', entry.quiet))
  end
  if entry.lease then
    flags = flags + LEASE
    table.insert(parts, struct.pack('>c8I6c4', entry.lease.token, entry.lease.ends, entry.lease.generation))
  end
  local marks = {}
  for token, ends in pairs(entry.marks) do
    table.insert(marks, struct.pack('>c8I6', token, ends))
  end
  if #marks > 0 then
    flags = flags + MARKS
    table.insert(parts, struct.pack('>I2', #marks) .. table.concat(marks))
  end
  if #entry.values > 1 then
    flags = flags + MORE
    table.insert(parts, struct.pack('B', #entry.values - 1))
  end
  for i, value in ipairs(entry.values) do
    table.insert(parts, struct.pack('>c4c4I6', value.generation, value.shape, value.deadline))
    if i < #entry.values then
      table.insert(parts, struct.pack('>I4', #value.payload))
    end
    table.insert(parts, value.payload)
  end
  parts[1] = string.char(flags)
  return table.concat(parts)
end

local function save(entry, millis)
  redis.call('SET', KEYS[1], format(entry), 'PX', millis)
end

local function remaining()
  return redis.call('PTTL', KEYS[1])
end

-- Redis lets a script that has begun to write go on when memory is full, so the PEXPIRE makes this work even then.
-- Not DEL: while a slot migrates, a key that is gone from its source cannot be set there again.
local function replace(entry, millis)
  redis.call('PEXPIRE', KEYS[1], millis)
  save(entry, millis)
end

-- Leaves only the marks, the time of the last write, and the reservation if one is given.
local function bury(entry, tombstoneMillis, reservation)
  local lastMark = now
  for _, ends in pairs(entry.marks) do
    lastMark = math.max(lastMark, ends)
  end
  local buried = {quiet = now, written = true, marks = entry.marks, lease = reservation, values = {}}
  replace(buried, lastMark - now + tombstoneMillis)
end

-- The lowest bit of a deadline says that the value is provisional, and must not outlive it as a backup.
local function deadlineAt(millis, provisional)
  return millis - (millis + (provisional and 1 or 0)) % 2
end

local function leasedTo(entry, token)
  return entry.lease ~= nil and entry.lease.token == token
end

