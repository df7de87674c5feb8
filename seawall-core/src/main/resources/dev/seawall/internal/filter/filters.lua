-- A filter comes into use only if writers were told to add to it without a break since its build began.
-- In the generations hash, 'f:<cache>' is the filter in use and 'b:<cache>' the one being built: '1:<build>:...'.
local action, inUse, building = ARGV[1], 'f:' .. ARGV[2], 'b:' .. ARGV[2]

local function buildOf(geometry)
  return geometry and geometry:match('^1:(%x+):')
end

if not prepare('1') then
  return {0}
end
if action == 'begin' or action == 'finish' then
  local geometry, field = ARGV[3], action == 'begin' and building or inUse
  if action == 'finish' then
    if buildOf(redis.call('HGET', KEYS[1], building)) ~= buildOf(geometry) then
      return {0}
    end
    redis.call('HDEL', KEYS[1], building)
  end
  local replaced = redis.call('HGET', KEYS[1], field)
  set(field, geometry)
  return {1, replaced or ''}
end

local named = {}
for i = 3, #ARGV do
  named[ARGV[i]] = true
end
for _, field in ipairs({inUse, building}) do
  local isNamed = named[buildOf(redis.call('HGET', KEYS[1], field)) or ''] == true
  if isNamed == (action == 'drop') then
    redis.call('HDEL', KEYS[1], field)
  end
end
return {1}
