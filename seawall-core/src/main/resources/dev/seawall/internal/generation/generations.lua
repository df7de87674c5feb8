-- A generation is only ever replaced by a new random one, also when it was lost.
-- Fields: 'epoch' and 'c:<cache>' hold '<random>:<time>'; 'w:...' holds the time until which a window is declared,
-- and 'n:<cache>' that until which the name is known. 'k:...' holds the last version of a key class that was declared.
local fresh, renewed, declareMillis = ARGV[1] .. ':' .. now, ARGV[2], tonumber(ARGV[3])
local KEEP_MILLIS = 7 * 24 * 3600 * 1000

if not prepare('1') or not (redis.call('HGET', KEYS[1], 'epoch') or ''):match('^' .. ('%x'):rep(16) .. ':%d+$') then
  set('format', '1', 'epoch', fresh)
end
if renewed ~= '' then
  set(renewed, fresh)
end
if #ARGV > 3 then
  local function dropIfOver(field, ends)
    if (tonumber(ends) or 0) < now then
      redis.call('HDEL', KEYS[1], field)
    end
  end
  eachField('w:', dropIfOver)
  eachField('n:', dropIfOver)
  for i = 4, #ARGV do
    set(ARGV[i], now + declareMillis)
    local cache = ARGV[i]:match('^w:%a+:%d+:([^\t].*)$')
    if cache then
      set('n:' .. cache, now + KEEP_MILLIS)
    end
    -- The nodes of another version may have written when none of this one was declared, as before a rollback.
    local version, class, owner = ARGV[i]:match('^w:%a+:(%d+):\tkeys:(([^\t]*)\t.*)$')
    if version then
      if (redis.call('HGET', KEYS[1], 'k:' .. class) or version) ~= version then
        set('c:' .. owner, fresh)
      end
      set('k:' .. class, version)
    end
  end
end
redis.call('PEXPIRE', KEYS[1], KEEP_MILLIS)
return 0
