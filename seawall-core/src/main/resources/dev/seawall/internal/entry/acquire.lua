-- At most one live lease per key and generation, and none while a write is open.
-- Returns the entry, tracked, if it has a value or something to wait for. Otherwise it returns the entry with the
-- caller's lease in it, the time, and a third item if it overwrote what was no entry.
-- A lease of 0 ms is silent: nobody waits for it, and all who ask for one share its token.
-- So does a load that takes over from an overdue one, or a key that is slow and in demand would never be stored.
-- A caller who is still reading its tags names no generation. Any value or lease then stops it, and its own lease
-- carries the cache's generation alone.
local token, generation, shape, cacheGeneration = ARGV[1], ARGV[2], ARGV[3], ARGV[8]
local spentDeadline, leaseMillis, keepMillis = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local graceMillis = tonumber(ARGV[7])

local function counts(other)
  return generation == '' or other == generation
end

local entry = read()
local lease = entry.lease and (counts(entry.lease.generation) or entry.lease.generation == cacheGeneration) and entry.lease
local stopped = next(entry.marks) or (lease and lease.ends > now)
for _, value in ipairs(entry.values) do
  stopped = stopped or (counts(value.generation) and value.shape == shape and value.deadline + graceMillis > now
      and value.deadline ~= spentDeadline)
end
if stopped then
  return redis.call('GET', KEYS[1])
end

local left = remaining()
local garbage = left ~= -2 and not (entry.quiet or entry.lease or entry.values[1]) or nil
entry.quiet = entry.quiet or now
entry.lease = {
  token = lease and (leaseMillis == 0 or lease.ends == OVERDUE) and lease.token or token,
  ends = leaseMillis > 0 and now + leaseMillis or 0,
  generation = generation ~= '' and generation or cacheGeneration
}
local leased = format(entry)
redis.call('SET', KEYS[1], leased, 'PX', math.max(left, keepMillis))
return {leased, now, garbage and 1}
