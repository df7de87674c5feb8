-- At most one node builds a cache's filter, and a rest follows each build. This saves work; safety does not rest on it.
local token, action, millis = ARGV[1], ARGV[2], ARGV[3]

local holder = redis.pcall('GET', KEYS[1])
local free = type(holder) ~= 'string' or redis.call('PTTL', KEYS[1]) < 0 or (holder == 'rest' and action == 'insist')
if holder ~= token and (not free or action == 'renew' or action == 'rest') then
  return 0
end
redis.call('SET', KEYS[1], action == 'rest' and 'rest' or token, 'PX', millis)
return now
