-- No value or lease from before this moment survives, whether or not the writer's mark did.
local token, tombstoneMillis = ARGV[1], tonumber(ARGV[2])

local entry = read()
entry.marks[token] = nil
bury(entry, tombstoneMillis)
return 0
