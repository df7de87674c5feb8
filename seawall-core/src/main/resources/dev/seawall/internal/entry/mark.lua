-- From here until the mark ends or lapses, the key has no value and gives no lease. Marks nest.
-- A lone mark is a reservation: it holds the entry's lease until another write touches the key. A renewal never regains that.
local token, markMillis, tombstoneMillis, renewal = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4] == 'renew'

local entry = read()
local lastWrite = entry.written and entry.quiet or 0
local undisturbed = not renewal or (entry.marks[token] and leasedTo(entry, token))
entry.marks[token] = nil
local alone = undisturbed and not next(entry.marks)
entry.marks[token] = now + markMillis
bury(entry, tombstoneMillis, alone and {token = token, ends = 0, generation = '\0\0\0\0'} or nil)
return {now, lastWrite}
