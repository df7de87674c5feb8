-- A key's version is the token of its lease, since every write but an equal put destroys that.
-- With no lease there, this leaves one that nobody waits for, and whose generation is free for put_if_unchanged.lua.
local token, generation, keepMillis = ARGV[1], ARGV[2], tonumber(ARGV[3])

local entry = read()
if next(entry.marks) then
  return {}
end
local live = false
for _, value in ipairs(entry.values) do
  live = live or (value.generation == generation and value.deadline > now)
end

-- The put of a value that has since been cleared, or has expired, has no say in what comes next.
local outdated = entry.lease and entry.lease.generation ~= generation and entry.lease.generation ~= '\0\0\0\0'
    and #entry.values > 0 and not live
if not entry.lease or outdated then
  entry.lease = {token = token, ends = 0, generation = '\0\0\0\0'}
  save(entry, math.max(remaining(), keepMillis))
elseif not live and remaining() < keepMillis then
  redis.call('PEXPIRE', KEYS[1], keepMillis)
end
return {entry.lease.token, now, entry.written and entry.quiet or 0}
