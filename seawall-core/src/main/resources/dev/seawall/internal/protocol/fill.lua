-- A value is stored only under the lease that was taken before it was loaded.
local token, generation, shape, payload = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local ttlMillis, staleMillis, tombstoneMillis = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local provisionalUntil = tonumber(ARGV[8])
local OTHER_SHAPES = 3

local entry = read()
if not leasedTo(entry, token) then
  return 0
end

local values, keepMillis = {}, ttlMillis + staleMillis
for i = #entry.values, 1, -1 do
  local value = entry.values[i]
  if value.generation == generation and value.shape ~= shape and value.deadline + staleMillis > now
      and #values < OTHER_SHAPES then
    table.insert(values, 1, value)
    keepMillis = math.max(keepMillis, value.deadline + staleMillis - now)
  end
end

local deadline = now + ttlMillis
local filled = {marks = {}, values = values}
if provisionalUntil > 0 then
  -- The quiet time stays, to prove the reload.
  deadline, filled.quiet, filled.written = math.min(deadline, provisionalUntil), entry.quiet, entry.written
elseif entry.written and entry.quiet + tombstoneMillis > now then
  filled.quiet, filled.written = entry.quiet, true
  keepMillis = math.max(keepMillis, entry.quiet + tombstoneMillis - now)
end
table.insert(values, {generation = generation, shape = shape, deadline = deadline, payload = payload})
save(filled, keepMillis)
return deadline
