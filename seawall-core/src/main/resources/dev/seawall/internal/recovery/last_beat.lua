-- Returns how long ago any of the named members last sent a heartbeat, up to a day. One that cannot be read has just sent one.
local silence = 24 * 3600 * 1000
for _, name in ipairs(ARGV) do
  local text = redis.call('HGET', KEYS[1], 'n:' .. name)
  if text then
    silence = math.min(silence, math.max(0, now - (tonumber(text:match('^(%d+):')) or now)))
  end
end
return silence
