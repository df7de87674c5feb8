-- No tag of a bucket has been written after the time in its field, or after 'created' if it has none.
-- Returns when the hash was created, the time, and for a read the last write of each bucket, or 0.
local KEEP_MILLIS = 24 * 3600 * 1000

local function timeIn(field)
  local text = redis.call('HGET', KEYS[1], field)
  return text and (text:find('^%d+$') and #text <= 15 and tonumber(text) or now) or 0
end

if not prepare('1') or timeIn('created') == 0 then
  set('format', '1', 'created', now)
end
local reply = {timeIn('created'), now}
if ARGV[1] == 'write' then
  set(ARGV[2], now)
else
  for i = 2, #ARGV do
    table.insert(reply, timeIn(ARGV[i]))
  end
end
redis.call('PEXPIRE', KEYS[1], KEEP_MILLIS)
return reply
