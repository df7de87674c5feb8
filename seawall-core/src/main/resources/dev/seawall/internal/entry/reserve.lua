-- A mark that also holds the entry's lease, for as long as no other write touches the key. A renewal never regains it.
local token, markMillis, tombstoneMillis, first = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4] == 'true'

local entry = read()
local lastWrite = entry.written and entry.quiet or 0
local undisturbed = first or (entry.marks[token] and leasedTo(entry, token))
entry.marks[token] = nil
local alone = undisturbed and not next(entry.marks)
entry.marks[token] = now + markMillis
bury(entry, tombstoneMillis, alone and {token = token, ends = 0, generation = '\0\0\0\0'} or nil)
return {now, lastWrite}
