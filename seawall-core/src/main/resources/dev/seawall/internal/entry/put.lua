-- Ends a write as invalidate.lua does, and leaves values only if its reservation has lasted: no other write overlapped.
local token, tombstoneMillis, generation = ARGV[1], tonumber(ARGV[2]), ARGV[3]

local entry = read()
local reserved = entry.marks[token] and leasedTo(entry, token)
entry.marks[token] = nil

local values, keepMillis = {}, tombstoneMillis
for i = 4, #ARGV, 4 do
  local ttlMillis, staleMillis = tonumber(ARGV[i + 2]), tonumber(ARGV[i + 3])
  local deadline = deadlineAt(now + ttlMillis, false)
  table.insert(values, {generation = generation, shape = ARGV[i], deadline = deadline, payload = ARGV[i + 1]})
  keepMillis = math.max(keepMillis, ttlMillis + staleMillis)
end

-- A Redis that is full refuses the values, and still takes the tombstone.
if not (reserved and pcall(save, {quiet = now, written = true, marks = {}, values = values}, keepMillis)) then
  bury(entry, tombstoneMillis)
end
return 0
