-- Does what fill.lua would for a key with no more than the caller's lease and a tombstone, before the cost of the entry prelude.
-- SET NX GET reads without tracking the key, so a fill sends its own node no push. Redis 6 and a full Redis refuse it.
local stored = redis.pcall('SET', KEYS[1], '', 'NX', 'GET', 'PX', 1)
if not stored then
  redis.call('DEL', KEYS[1])
  return {}
elseif type(stored) ~= 'string' then
  stored = nil
elseif ARGV[8] == 'current' and #stored == 25 and stored:sub(8, 15) == ARGV[1] then
  local flags = stored:byte(1)
  local header, keepMillis = '\224', ARGV[6]
  local tombstoneLeft = flags == 0xE7 and timeAt(stored, 2) + ARGV[7] - now or 0
  if tombstoneLeft > 0 then
    header, keepMillis = '\227' .. stored:sub(2, 7), math.max(keepMillis, tombstoneLeft)
  end
  if flags == 0xE5 or flags == 0xE7 then
    local deadline = math.min(now + ARGV[5], ARGV[9])
    deadline = deadline - deadline % 2
    if ARGV[10] ~= '' then
      local ttlRecord = struct.pack('>Bc4c4I6I4', 1, ARGV[2], 'TTL:', deadline, 8) .. ARGV[10]
      header = string.char(header:byte(1) + 16) .. header:sub(2) .. ttlRecord
    end
    redis.call('SET', KEYS[1], header .. struct.pack('>c4c4I6', ARGV[2], ARGV[3], deadline) .. ARGV[4], 'PX', keepMillis)
    redis.call('EXISTS', KEYS[1])
    return deadline
  end
end

