-- A record of WrittenCaches.java only ever gets longer. It is a line '<until> <name>' in a field 'w:<bucket>'.
-- Takes triples of a bucket, a name and the milliseconds that it has left. On request, returns each name and time left.
local wantsAll = ARGV[1] == 'true'
local FIRST_RECORD = 2

if not prepare('1') then
  return {0}
end

local buckets, changed = {}, {}
local function load(field, text)
  buckets[field] = {}
  for ends, name in (text or ''):gmatch('(%d+) ([^\n]+)') do
    if tonumber(ends) > now then
      buckets[field][name] = tonumber(ends)
    else
      changed[field] = true
    end
  end
end

if wantsAll then
  eachField('w:', load)
end
for i = FIRST_RECORD, #ARGV, 3 do
  local field, name, ends = 'w:' .. ARGV[i], ARGV[i + 1], now + tonumber(ARGV[i + 2])
  if not buckets[field] then
    load(field, redis.call('HGET', KEYS[1], field))
  end
  if ends > (buckets[field][name] or 0) then
    buckets[field][name], changed[field] = ends, true
  end
end
for field in pairs(changed) do
  local lines = {}
  for name, ends in pairs(buckets[field]) do
    table.insert(lines, ends .. ' ' .. name)
  end
  set(field, table.concat(lines, '\n'))
end

local reply = {1}
for _, records in pairs(wantsAll and buckets or {}) do
  for name, ends in pairs(records) do
    table.insert(reply, name)
    table.insert(reply, ends - now)
  end
end
return reply
