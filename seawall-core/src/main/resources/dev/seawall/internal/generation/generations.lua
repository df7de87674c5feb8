-- A generation is only ever replaced by a new random one, also when it was lost.
-- Fields: 'epoch' and 'c:<cache>' hold '<random>:<time>'; 'w:...' holds the time until which a window is declared,
-- and 'n:<cache>' that until which the name is known. 'k:...' holds the last version of a key class that was declared.
-- 'p:<write>:<cache>' marks a clear that is still to come. It holds the time at which its writer counts as dead.
-- The field '' holds the log that Declarations.java describes. Any change but a declaration starts it anew.
local fresh, renewed, declareMillis = ARGV[1] .. ':' .. now, ARGV[2], tonumber(ARGV[3])
local sweeps, keepsLog = ARGV[4] == 'true', ARGV[5] == 'true'
local FIRST_WINDOW, LOG_BYTES, KEEP_MILLIS = 6, 1024, 7 * 24 * 3600 * 1000

local earlierLog, lines = redis.pcall('HGET', KEYS[1], ''), {}
local onlyDeclares = type(earlierLog) == 'string' and renewed == '' and not sweeps

if not prepare('1') or not (redis.call('HGET', KEYS[1], 'epoch') or ''):match('^' .. ('%x'):rep(16) .. ':%d+$') then
  set('format', '1', 'epoch', fresh)
  onlyDeclares = false
end
for field in renewed:gmatch('[^\n]+') do
  if field:sub(1, 2) == 'p:' then
    redis.call('HDEL', KEYS[1], field)
  else
    set(field, fresh)
  end
end
if sweeps then
  local function dropIfOver(field, ends)
    if (tonumber(ends) or 0) < now then
      redis.call('HDEL', KEYS[1], field)
    end
  end
  eachField('w:', dropIfOver)
  eachField('n:', dropIfOver)
  eachField('p:', function(field, ends)
    if (tonumber(ends) or 0) < now then
      redis.call('HDEL', KEYS[1], field)
      set('c:' .. field:gsub('^p:[^:]*:', ''), fresh)
    end
  end)
end
for i = FIRST_WINDOW, #ARGV do
  set(ARGV[i], now + declareMillis)
  table.insert(lines, string.format('%s %.0f ', ARGV[1], now + declareMillis) .. ARGV[i] .. '\n')
  local cache = ARGV[i]:match('^w:%a+:%d+:([^\t].*)$')
  if cache then
    set('n:' .. cache, now + KEEP_MILLIS)
  end
  -- The nodes of another version may have written when none of this one was declared, as before a rollback.
  local version, class, owner = ARGV[i]:match('^w:%a+:(%d+):\tkeys:(([^\t]*)\t.*)$')
  if version then
    if (redis.call('HGET', KEYS[1], 'k:' .. class) or version) ~= version then
      set('c:' .. owner, fresh)
      onlyDeclares = false
    end
    set('k:' .. class, version)
  end
end
if onlyDeclares then
  local log = earlierLog .. table.concat(lines)
  set('', #log > LOG_BYTES and log:sub(log:find('\n', -LOG_BYTES, true) + 1) or log)
elseif keepsLog then
  set('', ARGV[1] .. ' 0 start\n')
end
redis.call('PEXPIRE', KEYS[1], KEEP_MILLIS)
return 0
