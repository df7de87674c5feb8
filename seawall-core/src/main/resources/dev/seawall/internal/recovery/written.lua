-- A record of WrittenCaches.java only ever gets longer. It is 'w:<name>' = '<until>'.
-- Takes pairs of a name and the milliseconds that it has left, and on request returns all records in that form.
local wantsAll = ARGV[1] == 'true'
local FIRST_RECORD = 2

if not prepare('1') then
  return {0}
end
for i = FIRST_RECORD, #ARGV, 2 do
  local field, ends = 'w:' .. ARGV[i], now + tonumber(ARGV[i + 1])
  if ends > (tonumber(redis.call('HGET', KEYS[1], field)) or 0) then
    set(field, ends)
  end
end

local reply = {1}
if wantsAll then
  eachField('w:', function(field, ends)
    local left = (tonumber(ends) or 0) - now
    if left > 0 then
      table.insert(reply, field:sub(3))
      table.insert(reply, left)
    else
      redis.call('HDEL', KEYS[1], field)
    end
  end)
end
return reply
