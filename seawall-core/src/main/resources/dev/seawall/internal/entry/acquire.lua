-- At most one live lease per key and generation, and none while a write is open.
-- A lease of 0 ms is silent: nobody waits for it, and all who ask for one share its token.
local token, generation, shape = ARGV[1], ARGV[2], ARGV[3]
local spentDeadline, leaseMillis, keepMillis = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])

local entry = read()
if next(entry.marks) then
  return {'marked'}
end
for _, value in ipairs(entry.values) do
  if value.generation == generation and value.shape == shape and value.deadline > now
      and value.deadline ~= spentDeadline then
    return {'filled'}
  end
end
if entry.lease and entry.lease.generation == generation then
  if entry.lease.ends > now then
    return {'leased'}
  elseif leaseMillis == 0 then
    token = entry.lease.token
  end
end

entry.quiet = entry.quiet or now
entry.lease = {token = token, ends = leaseMillis > 0 and now + leaseMillis or 0, generation = generation}
save(entry, math.max(remaining(), keepMillis))
return {'granted', token, now, entry.quiet, entry.written and 1 or 0}
