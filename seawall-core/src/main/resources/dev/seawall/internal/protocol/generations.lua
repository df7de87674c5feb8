-- A generation is only ever replaced by a new random one, also when it was lost.
-- Fields: 'epoch' and 'c:<cache>' hold '<random>:<time>'; 'w:...' holds the time until which a window is declared.
local fresh, renewed, declareMillis = ARGV[1] .. ':' .. now, ARGV[2], tonumber(ARGV[3])
local KEEP_MILLIS = 7 * 24 * 3600 * 1000

if not prepare('1') or not (redis.call('HGET', KEYS[1], 'epoch') or ''):match('^' .. ('%x'):rep(16) .. ':%d+$') then
  set('format', '1', 'epoch', fresh)
end
if renewed ~= '' then
  set(renewed, fresh)
end
if #ARGV > 3 then
  eachField('w:', function(field, ends)
    if (tonumber(ends) or 0) < now then
      redis.call('HDEL', KEYS[1], field)
    end
  end)
  for i = 4, #ARGV do
    set(ARGV[i], now + declareMillis)
  end
end
redis.call('PEXPIRE', KEYS[1], KEEP_MILLIS)
return 0
