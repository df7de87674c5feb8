-- Returns 1 only if this hash lists the node, and no member of version 0.1.0 has been heard from lately.
-- The node names a version of the roster that it knows to have no such member, or nothing.
local node, cleanRoster, latelyMillis = ARGV[1], ARGV[2], tonumber(ARGV[3])

local stored = redis.call('HMGET', KEYS[1], 'n:' .. node, 'roster')
local none = stored[1] and 1 or 0
if stored[2] ~= cleanRoster then
  eachMember(function(name, text)
    if isOld(name) and member(text) > now - latelyMillis then
      none = 0
    end
  end)
end
return none
