-- Keeps the lease of a load that has outlasted maxLoadTime, so that it can still fill. Nobody waits for it any more.
-- Only the first call ends the wait. By the next, another load may share the token, and the lease's end is then its own.
local token, keepMillis, endsWait = ARGV[1], tonumber(ARGV[2]), ARGV[3] == '1'

local entry = read()
if not leasedTo(entry, token) then
  return 0
end
if endsWait then
  entry.lease.ends = OVERDUE
  replace(entry, math.max(remaining(), keepMillis))
elseif remaining() < keepMillis then
  redis.call('PEXPIRE', KEYS[1], keepMillis)
end
return 1
