-- A value is stored only under the lease that was taken before it was loaded.
-- Returns the value's deadline after a read, which makes Redis track the key, or else nothing.
local token, generation, shape, payload = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local ttlMillis, keepMillis, tombstoneMillis = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local staleMillis = keepMillis - ttlMillis
-- 'current', or for a load from an old view the end of its provisional life, which is 0 if the view is proven.
local oldView, provisionalUntil = ARGV[8] ~= 'current', tonumber(ARGV[8]) or 0
local latestDeadline = tonumber(ARGV[9])
-- Empty unless the value has a TTL of its own.
local ttlRecord = ARGV[10]
local OTHER_SHAPES = 3

local entry = read(stored)
if not leasedTo(entry, token) then
  return {}
end

local values, shapes = {}, 0
for i = #entry.values, 1, -1 do
  local value = entry.values[i]
  if value.shape == TTL_SHAPE then
    if values[1] and values[1] == entry.values[i + 1] then
      table.insert(values, 1, value)
    end
  elseif value.shape ~= shape and value.deadline + staleMillis > now and shapes < OTHER_SHAPES then
    table.insert(values, 1, value)
    shapes, keepMillis = shapes + 1, math.max(keepMillis, value.deadline + staleMillis - now)
  end
end

local provisional = provisionalUntil > 0
local deadline = deadlineAt(math.min(now + ttlMillis, latestDeadline, provisional and provisionalUntil or math.huge), provisional)
local filled = {marks = {}, values = values}
local tombstoneLeft = entry.written and entry.quiet + tombstoneMillis - now or 0
if oldView or tombstoneLeft > 0 then
  -- The quiet time stays, to prove or to refuse the next load from an old view.
  filled.quiet, filled.written = entry.quiet, entry.written
  keepMillis = math.max(keepMillis, tombstoneLeft)
end
if ttlRecord ~= '' then
  table.insert(values, {generation = generation, shape = TTL_SHAPE, deadline = deadline, payload = ttlRecord})
end
table.insert(values, {generation = generation, shape = shape, deadline = deadline, payload = payload})
save(filled, keepMillis)
redis.call('EXISTS', KEYS[1])
return deadline
