-- Takes one ticket out of the lock, as owner or from the queue, and touches nobody else's.
-- A ticket with an unanswered request is made void, since Redis may yet run that request.
local MOST_VOID = 16
local wasOwner = owner == ticket and token == tonumber(ARGV[2])
local before = text()

if owner == ticket or (ends <= now and isFirst()) then
  owner, ends = NOBODY, now
end
leaveLine()
if ARGV[3] == 'void' and not void:find(ticket, 1, true) then
  void = (ticket .. ' ' .. void):sub(1, MOST_VOID * TICKET)
end
if text() ~= before then
  save()
end
return {wasOwner and 1 or 0}
