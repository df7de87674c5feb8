-- A tag's generation is only ever replaced by a new random one, also when it was lost.
-- The value is '1:<random>:<known since>:<last invalidated>'. This replaces it, creates it, or only extends its life.
local action, random, keepMillis = ARGV[1], ARGV[2], tonumber(ARGV[3])

local stored = redis.pcall('GET', KEYS[1])
local known = type(stored) == 'string' and stored:match('^1:' .. ('%x'):rep(16) .. ':(%d+):%d+$')
local left = redis.call('PTTL', KEYS[1])

if action == 'invalidate' or (action == 'create' and not known) then
  left = math.max(left, keepMillis)
  -- Once a script has begun to write, Redis lets it go on when memory is full.
  redis.call('PEXPIRE', KEYS[1], left)
  redis.call('SET', KEYS[1], table.concat({1, random, known or now, action == 'invalidate' and now or 0}, ':'), 'PX', left)
elseif action == 'keep' and known and left < keepMillis then
  -- Twice what is needed, because every change is pushed to every reader.
  left = 2 * keepMillis
  redis.call('PEXPIRE', KEYS[1], left)
end
return left
