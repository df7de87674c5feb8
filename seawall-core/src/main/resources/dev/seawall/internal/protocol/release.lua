-- Only the holder removes its lease, and all else in the entry stays.
local entry = read()
if leasedTo(entry, ARGV[1]) then
  entry.lease = nil
  replace(entry, math.max(remaining(), 1))
end
return 0
