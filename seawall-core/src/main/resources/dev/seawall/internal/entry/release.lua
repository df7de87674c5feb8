-- Only the holder removes its lease. A value or the record of a write stays, and otherwise the key goes.
local entry = read()
if leasedTo(entry, ARGV[1]) then
  entry.lease = nil
  if entry.written or #entry.values > 0 then
    replace(entry, math.max(remaining(), 1))
  else
    redis.call('DEL', KEYS[1])
  end
end
return 0
