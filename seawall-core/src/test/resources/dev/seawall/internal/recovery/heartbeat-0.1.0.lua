-- The heartbeat as version 0.1.0 sends it. Never change this.
-- Every time that Seawall stores is on Redis's clock, in milliseconds.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- The key is a hash of this format, or is absent. The write up front lets the script finish when memory is full.
local function prepare(version)
  local stored = redis.pcall('HGET', KEYS[1], 'format')
  if type(stored) == 'table' and not stored.err:find('WRONGTYPE') then
    error(stored)
  end
  if stored == version then
    redis.call('HDEL', KEYS[1], '')
    return true
  end
  redis.call('DEL', KEYS[1])
  return false
end

local function set(...)
  redis.call('HSET', KEYS[1], ...)
end

local function eachField(prefix, action)
  local fields = redis.call('HGETALL', KEYS[1])
  for i = 1, #fields, 2 do
    if fields[i]:sub(1, #prefix) == prefix then
      action(fields[i], fields[i + 1])
    end
  end
end

-- A shard is trusted only while no round is open, and a round closes only once no write can be missing from the shard.
-- The protocol page tells how rounds open and close. A member is 'n:<node>' = '<last beat>:<watermark>:<round acked>'.
local node, standing, server, uptime = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local expectedWatermark, watermark = tonumber(ARGV[5]), tonumber(ARGV[6])
local acked, cleared, knownRoster, replayWait = ARGV[7], ARGV[8], ARGV[9], tonumber(ARGV[10])
local oldestWriteAge = tonumber(ARGV[11])
local FIRST_RELISTED = 12

local GAP, PRESENT, CLEARER_TURN, MEMBER_KEPT, KEEP = 1000, 5000, 1000, 3600 * 1000, 24 * 3600 * 1000
local NOTHING, ACKS, VOUCHER, WITNESS, CLEAR = 0, 1, 2, 3, 4
local NO_WATERMARK = -1

local STATE = {'server', 'beat', 'round', 'need', 'since', 'before', 'grave', 'clearer', 'census', 'live', 'roster'}
local state = {}
local exists = prepare('1')
for i, value in ipairs(redis.call('HMGET', KEYS[1], unpack(STATE))) do
  state[STATE[i]] = value or nil
end
for _, name in ipairs({'beat', 'need', 'since', 'before', 'grave', 'clearer', 'census', 'live'}) do
  state[name] = tonumber(state[name]) or 0
end
local unique = now .. '-' .. node
local unbroken = standing == 'serving' or standing == 'moved'

local function member(text)
  local beat, mark, round = (text or ''):match('^(%d+):(-?%d+):(.*)$')
  return tonumber(beat) or 0, tonumber(mark) or NO_WATERMARK, round
end

if standing == 'left' then
  if exists then
    set('n:' .. node, now .. ':' .. watermark .. ':left')
  end
  return {}
end

-- A grave round stops every node. A mild one stops only those that have just come back.
local function open(need, grave)
  if state.need == NOTHING then
    state.before, state.grave = state.beat, 0
  end
  if state.need == NOTHING or grave then
    state.round, state.since, state.clearer = unique, now, 0
  end
  state.need, state.grave = math.max(state.need, need), grave and 1 or state.grave
end

local gap = math.abs(now - state.beat) > GAP
if exists and standing == 'moved' and (gap or state.server ~= server) then
  -- Left over from an earlier layout, or carried here by a migrating slot.
  redis.call('DEL', KEYS[1])
  exists, state.need, state.round, state.census = false, NOTHING, nil, 0
end

if not exists then
  if not unbroken then
    open(CLEAR, true)
  end
elseif state.server ~= server then
  local ranAsReplica = server ~= '' and now - uptime < state.beat
  open(ranAsReplica and VOUCHER or CLEAR, true)
elseif server == '' and (standing == 'new' or standing == 'back') then
  -- This may be a restart, unless somebody's connection lived through it.
  open(gap and CLEAR or WITNESS, gap)
elseif gap then
  open(ACKS, true)
elseif standing == 'back' then
  open(ACKS, false)
end

local previous = redis.call('HGET', KEYS[1], 'n:' .. node)
local _, storedWatermark = member(previous)
-- A watermark moves on only once its owner has seen where it stood, and has queued what lies beyond.
set('n:' .. node, now .. ':' .. (storedWatermark == expectedWatermark and watermark or storedWatermark) .. ':' .. acked)
-- For filter builds, which wait for the writes that were open when they began.
if oldestWriteAge >= 0 then
  set('o:' .. node, now - oldestWriteAge)
else
  redis.call('HDEL', KEYS[1], 'o:' .. node)
end
if not previous then
  state.roster, state.census = unique, 0
end

if state.need == VOUCHER and #ARGV >= FIRST_RELISTED then
  for i = FIRST_RELISTED, #ARGV do
    redis.call('HSETNX', KEYS[1], 'n:' .. ARGV[i], now .. ':' .. NO_WATERMARK .. ':')
  end
  state.need, state.roster = ACKS, unique
end

local function everyoneAcked()
  local all = true
  eachField('n:', function(_, text)
    local beat, _, round = member(text)
    all = all and (beat < state.before - PRESENT or round == 'left' or round == state.round)
  end)
  return all
end

local verdict = 'trust'
if state.need ~= NOTHING then
  local witnessed = unbroken and state.grave == 0
  if cleared == state.round or (witnessed and acked == state.round) or (state.need == ACKS and everyoneAcked()) then
    state.need = NOTHING
  elseif witnessed then
    verdict = 'witness'
  elseif (state.need == CLEAR or math.abs(now - state.since) > replayWait)
      and math.abs(now - state.clearer) > CLEARER_TURN then
    verdict, state.clearer = 'clear', now
  else
    verdict = 'wait'
  end
end

if math.abs(now - state.census) > GAP then
  state.census, state.live = now, 0
  eachField('n:', function(field, text)
    local beat, _, round = member(text)
    if now - beat > MEMBER_KEPT and state.need == NOTHING then
      redis.call('HDEL', KEYS[1], field, 'o:' .. field:sub(3))
      state.roster = unique
    elseif now - beat < PRESENT and round ~= 'left' then
      state.live = state.live + 1
    end
  end)
end

state.server, state.beat, state.round, state.roster = server, now, state.round or unique, state.roster or unique
local fields = {'format', '1'}
for _, name in ipairs(STATE) do
  table.insert(fields, name)
  table.insert(fields, state[name])
end
set(unpack(fields))
redis.call('PEXPIRE', KEYS[1], KEEP)

local reply = {verdict, now, state.round, storedWatermark, state.live, state.roster}
if state.roster ~= knownRoster then
  eachField('n:', function(field)
    table.insert(reply, field:sub(3))
  end)
end
return reply
