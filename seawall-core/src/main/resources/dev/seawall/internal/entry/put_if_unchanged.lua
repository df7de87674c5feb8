-- Ends a write as invalidate.lua does, and leaves values only if the key still has the version from before they were read.
-- Puts of equal values do not overtake one another, or the callers who miss a hot key together would evict it for ever.
-- So a version's lease outlasts a put, with the put's digest in place of a generation, and admits no other value after that.
local token, tombstoneMillis, generation, version, digest = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4], ARGV[5]

local entry = read()
entry.marks[token] = nil
local lease = not next(entry.marks) and entry.lease
local repeated = lease and lease.generation == digest
local admitted = repeated or (lease and lease.generation == '\0\0\0\0')
local unchanged = lease and lease.token == version and (admitted or lease.generation == generation)
local kept = admitted and {token = lease.token, ends = 0, generation = digest} or nil

local values, keepMillis = {}, tombstoneMillis
for i = 6, #ARGV, 4 do
  local ttlMillis, staleMillis = tonumber(ARGV[i + 2]), tonumber(ARGV[i + 3])
  local deadline = deadlineAt(now + ttlMillis, false)
  table.insert(values, {generation = generation, shape = ARGV[i], deadline = deadline, payload = ARGV[i + 1]})
  keepMillis = math.max(keepMillis, ttlMillis + staleMillis)
end

-- A Redis that is full refuses the values, and still takes the tombstone.
if unchanged and pcall(save, {quiet = now, written = true, marks = {}, lease = kept, values = values}, keepMillis) then
  return 0
end
if not repeated then
  bury(entry, kept and math.max(tombstoneMillis, remaining()) or tombstoneMillis, kept)
end
return 0
