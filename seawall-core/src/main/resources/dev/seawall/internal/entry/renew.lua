-- Only a lease that is still there is extended. It learns its generation here, if it was granted without one.
local token, leaseMillis, keepMillis = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local entry = read()
if not leasedTo(entry, token) then
  return 0
end
entry.lease.ends, entry.lease.generation = now + leaseMillis, ARGV[4]
save(entry, math.max(remaining(), keepMillis))
return 1
