-- At most one live owner, taken from the head of the queue, with a token above all that earlier owners could hand out.
-- Asking again with the same ticket is safe. A refusal that changes nothing writes nothing, so it wakes nobody.
local lease, waits = tonumber(ARGV[2]), ARGV[3] == 'waits'
local TOKENS_PER_TURN, LONGEST_LINE = 32, 1024

if void:find(ticket, 1, true) then
  return {'void'}
end

if ends <= now then
  owner = NOBODY
  -- A node that does not claim its turn is taken for dead.
  while line ~= '' and not isFirst() and ends + CLAIM_MILLIS <= now do
    line, ends = line:sub(TICKET + 1), ends + CLAIM_MILLIS
  end
  if line == '' or isFirst() then
    leaveLine()
    owner, token = ticket, math.max(token + TOKENS_PER_TURN, micros)
  end
end

if owner == ticket then
  ends = math.max(ends, now + lease)
  save()
  return {'granted', token}
end

if waits and not line:find(ticket, 1, true) and #line < LONGEST_LINE * TICKET then
  line = line .. ticket .. ' '
end
if text() ~= stored then
  save()
end
return {'refused', (ends > now and ends or ends + CLAIM_MILLIS) - now, text()}
