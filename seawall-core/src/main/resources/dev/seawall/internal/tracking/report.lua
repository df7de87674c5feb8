-- Returns a version of the registry that every member's commits heed, and the name of a member that reports no SQL.
-- In the members hash, 's:<node>' is the oldest version that the node may still commit under.
-- 's' is '<time of the first report> <time of the census> <its result>'. All nodes share a census for a moment.
local node, version, silentMillis, marginMillis = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local CENSUS_MILLIS = 50

if storedFormat() ~= '1' or not redis.call('HGET', KEYS[1], 'n:' .. node) then
  return {'0', ''}
end
prepare('1')
local isNews = redis.call('HGET', KEYS[1], 's:' .. node) ~= version
set('s:' .. node, version)

local since, takenAt, oldest, unreported = (redis.call('HGET', KEYS[1], 's') or ''):match('^(%d+) (%d+) (%d+) (.*)$')
since = math.min(now, tonumber(since) or now)
if isNews or not takenAt or math.abs(now - tonumber(takenAt)) > CENSUS_MILLIS then
  local fields, all = redis.call('HGETALL', KEYS[1]), {}
  for i = 1, #fields, 2 do
    all[fields[i]] = fields[i + 1]
  end
  oldest, unreported = version, ''
  for field, text in pairs(all) do
    local kind, name = field:sub(1, 2), field:sub(3)
    if kind == 's:' and not all['n:' .. name] then
      redis.call('HDEL', KEYS[1], field)
    elseif kind == 'n:' then
      local beat, round = text:match('^(%d+):%-?%d+:(.*)$')
      local reported, hasLeft = (all['s:' .. name] or ''):match('^%d+$'), round == 'left'
      -- A node that has left may be suspended, and go on writing under its last view until that is too old.
      if now - (tonumber(beat) or 0) < (hasLeft and marginMillis or silentMillis) then
        if reported then
          oldest = tonumber(reported) < tonumber(oldest) and reported or oldest
        elseif not hasLeft and (unreported == '' or not name:find('.', 1, true)) then
          unreported = name
        end
      end
    end
  end
  set('s', string.format('%.0f %.0f ', since, now) .. oldest .. ' ' .. unreported)
end
-- A new hash may lack members that were listed in a lost one.
return {now - since < marginMillis and '0' or oldest, unreported}
