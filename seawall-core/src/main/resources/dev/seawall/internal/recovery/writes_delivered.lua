-- Answers 1 only if every write that any node had begun by the given moment has ended and reached this shard.
-- A node that is silent may be cut off with invalidations in its journal, so it is waited for until it counts as dead.
local moment, deadAfter = now - tonumber(ARGV[1]), tonumber(ARGV[2])
local FIRST_MISSED = 3

local delivered = redis.call('HGET', KEYS[1], 'need') == '0'
eachField('n:', function(field, text)
  local beat, round = text:match('^(%d+):%-?%d+:(.*)$')
  beat = tonumber(beat) or 0
  if round ~= 'left' and now - beat < deadAfter then
    local oldestOpen = tonumber(redis.call('HGET', KEYS[1], 'o:' .. field:sub(3))) or beat
    local hasReplayed = round ~= ''
    delivered = delivered and hasReplayed and oldestOpen > moment
  end
end)
-- Members that this hash may have been lost with.
for i = FIRST_MISSED, #ARGV do
  delivered = delivered and redis.call('HGET', KEYS[1], 'n:' .. ARGV[i])
end
return delivered and 1 or 0
