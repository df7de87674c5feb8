-- Changes nothing, and returns no byte of a value: only integers and the names of tags, which StoredEntry.java reads.
local NOTHING, FOREIGN, ENTRY = 0, 1, 2

local bytes = redis.pcall('GET', KEYS[1])
if type(bytes) == 'table' and not bytes.err:find('WRONGTYPE') then
  return bytes
end
local sound, entry = pcall(parse, bytes)
if not sound then
  entry = empty()
end

local function number(generation)
  local a, b, c, d = generation:byte(1, 4)
  return bit.tobit(((a * 256 + b) * 256 + c) * 256 + d)
end

-- Returns the length of the header that TaggedPayload.java describes, or 0 if there is none.
local function tagBytes(payload)
  local function short(at)
    return (payload:byte(at) or 0) * 256 + (payload:byte(at + 1) or 0)
  end
  if payload:byte(1) ~= 255 then
    return 0
  end
  local length = 7
  for _ = 1, short(6) do
    length = length + 2 + short(length + 1)
  end
  return length <= #payload and length or 0
end

local marks = 0
for _ in pairs(entry.marks) do
  marks = marks + 1
end
local leased = entry.lease and entry.lease.ends > now

local reply = {
  sound and ENTRY or bytes and FOREIGN or NOTHING, now, remaining(), type(bytes) == 'string' and #bytes or 0,
  entry.written and entry.quiet or 0, marks, leased and 1 or 0, leased and number(entry.lease.generation) or 0,
}
for _, value in ipairs(entry.values) do
  if value.shape ~= TTL_SHAPE then
    table.insert(reply, number(value.generation))
    table.insert(reply, value.deadline)
    local header = tagBytes(value.payload)
    table.insert(reply, #value.payload - header)
    table.insert(reply, value.payload:byte(header + 1) == 1 and 1 or 0)
    table.insert(reply, value.payload:sub(1, header))
  end
end
return reply
