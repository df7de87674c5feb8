-- Answers 1 only if every node has said, since the given moment, that it has no write open from before it.
-- A node whose marks have all lapsed is not waited for.
local moment, markMillis = now - tonumber(ARGV[1]), tonumber(ARGV[2])

local members, ended = 0, 1
eachField('n:', function(field, text)
  local beat, round = text:match('^(%d+):%-?%d+:(.*)$')
  local oldest = tonumber(redis.call('HGET', KEYS[1], 'o:' .. field:sub(3))) or tonumber(beat) or 0
  members = members + 1
  if oldest < moment and round ~= 'left' and now - (tonumber(beat) or 0) < markMillis then
    ended = 0
  end
end)
return members > 0 and ended or 0
