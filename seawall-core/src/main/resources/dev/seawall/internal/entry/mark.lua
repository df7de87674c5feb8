-- From here until the mark ends or lapses, the key has no value and gives no lease. Marks nest.
local token, markMillis, tombstoneMillis = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local entry = read()
entry.marks[token] = now + markMillis
bury(entry, tombstoneMillis)
return 0
