-- A counter is a plain integer. Its receipts are a hash from each session to "format number verdict value" of the latest
-- change on that session. A change is sent once, and whoever misses the reply only asks for the receipt. So a receipt
-- that has been evicted can make an outcome unknown, and cannot make a change apply twice.
local action, session, number, lifeMillis = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local operand, least, most = ARGV[5], ARGV[6], ARGV[7]
local RECEIPT_MILLIS, MOST_LANES = 30000, 4096

-- Lua's numbers are exact only to 53 bits, so integers are compared as text.
local function isLess(a, b)
  local negative = a:sub(1, 1) == '-'
  if negative ~= (b:sub(1, 1) == '-') then
    return negative
  end
  return a ~= b and negative ~= (#a < #b or (#a == #b and a < b))
end

-- There is no second key while the slot is half migrated.
local function receipt(verdict, value)
  if KEYS[2] then
    if redis.call('HLEN', KEYS[2]) >= MOST_LANES then
      local evicted = redis.call('HRANDFIELD', KEYS[2])
      redis.call('HDEL', KEYS[2], evicted)
    end
    redis.call('HSET', KEYS[2], session, table.concat({1, number, verdict, value}, ' '))
    redis.call('PEXPIRE', KEYS[2], RECEIPT_MILLIS)
  end
  return {verdict, value}
end

local latest, verdict, value = (KEYS[2] and redis.call('HGET', KEYS[2], session) or ''):match('^1 (%d+) (%a+) (%S+)$')
if latest == number then
  -- Written again, so that the wait for a replica covers the change.
  return receipt(verdict, value)
elseif latest and isLess(number, latest) then
  return {'void', '0'}
elseif action == 'ask' then
  -- Should the change still be on its way, it finds this.
  return receipt('void', '0')
end

if action == 'delete' then
  redis.call('DEL', KEYS[1])
  return receipt('applied', '0')
elseif action == 'set' then
  redis.call('SET', KEYS[1], operand)
else
  local current = redis.call('GET', KEYS[1]) or '0'
  if current ~= '0' and not current:find('^%-?[1-9]%d*$') then
    return redis.error_reply('WRONGTYPE the key holds something other than an integer')
  elseif isLess(current, least) or isLess(most, current) then
    return receipt('refused', current)
  end
  redis.call('INCRBY', KEYS[1], operand)
end
local result = redis.call('GET', KEYS[1])
if lifeMillis == '0' then
  redis.call('PERSIST', KEYS[1])
else
  redis.call('PEXPIRE', KEYS[1], lifeMillis)
end
return receipt('applied', result)
