-- Since 'created', no tag of a bucket has been written after the time in its field, except by a write that has a mark there.
-- Returns the time and 'created' in microseconds, and for a read the latest millisecond at which each bucket may be written.
local KEEP_MILLIS = 24 * 3600 * 1000
local action, token, termMillis = ARGV[1], ARGV[2], tonumber(ARGV[3])

local function timeAndMarksIn(bucket)
  local writtenAt, marks = (redis.call('HGET', KEYS[1], bucket) or '0'):match('^(%d+)(.*)$')
  return writtenAt and #writtenAt <= 15 and tonumber(writtenAt) or now, marks or ''
end

local created = prepare('1') and tonumber(redis.call('HGET', KEYS[1], 'created') or '')
if not created then
  created = micros
  set('format', '1', 'created', string.format('%.0f', created))
end
local reply = {micros, created}
for i = 4, #ARGV do
  local writtenAt, marks = timeAndMarksIn(ARGV[i])
  local live, lapsedAt = liveMarks(marks, token)
  writtenAt = math.max(writtenAt, lapsedAt)
  if action == 'write' then
    set(ARGV[i], string.format('%.0f', now) .. live)
  elseif action == 'mark' then
    set(ARGV[i], string.format('%.0f', writtenAt) .. live .. markOf(token, termMillis))
  else
    table.insert(reply, live == '' and writtenAt or now + 1)
  end
end
redis.call('PEXPIRE', KEYS[1], KEEP_MILLIS)
return reply
