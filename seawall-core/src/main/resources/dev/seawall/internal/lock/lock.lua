-- A lock is one string: format, owner, fencing token, end of the lease, [tickets in the queue] and [void tickets].
-- Tickets are 16 hexadecimal digits, and a node never uses one again. Once the lock is free, `ends` says since when.
local NOBODY, TICKET = '-', 17
local CLAIM_MILLIS, LINGER_MILLIS = 1000, 10000

local time = redis.call('TIME')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)

local ticket = ARGV[1]
local stored = redis.call('GET', KEYS[1])
local owner, token, ends, line, void = (stored or '1 - 0 0 [] []'):match('^1 (%S+) (%d+) (%d+) %[(.-)%] %[(.-)%]$')
if not owner then
  return redis.error_reply('WRONGTYPE the key holds something other than a lock of format 1')
end
token, ends = tonumber(token), tonumber(ends)

local function isFirst()
  return line:sub(1, #ticket) == ticket
end

local function leaveLine()
  line = line:gsub(ticket .. ' ', '')
end

local function text()
  return string.format('1 %s %.0f %.0f [%s] [%s]', owner, token, ends, line, void)
end

-- The key stays until the clock is well past its token, so the next token is larger with or without it.
local function save()
  local needed = math.max(now, ends + CLAIM_MILLIS * #line / TICKET, math.ceil(token / 1000))
  local life = string.format('%.0f', needed + LINGER_MILLIS - now)
  -- A write that needs no memory comes first, which lets the script finish when memory is full.
  redis.call('PEXPIRE', KEYS[1], life)
  redis.call('SET', KEYS[1], text(), 'PX', life)
end

