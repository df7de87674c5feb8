-- A shard is trusted only while no round is open, and a round closes only once no write can be missing from the shard.
-- The protocol page tells how rounds open and close. A member is 'n:<node>' = '<last beat>:<watermark>:<round acked>'.
-- 'roster' is a version that changes with the set of members, and 'changes' is the log of its latest versions.
local node, status, server, uptime = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local expectedWatermark, watermark = tonumber(ARGV[5]), tonumber(ARGV[6])
local acked, cleared, knownRoster, replayWait = ARGV[7], ARGV[8], ARGV[9], tonumber(ARGV[10])
local oldestWriteAge = tonumber(ARGV[11])
local FIRST_RELISTED = 12

local GAP, PRESENT, CLEAR_TIMEOUT, MEMBER_KEPT, KEEP = 1000, 5000, 1000, 3600 * 1000, 24 * 3600 * 1000
local NOTHING, ACKS, RELIST, WITNESS, CLEAR = 0, 1, 2, 3, 4
local NO_WATERMARK, NO_ROSTER_WANTED, LOG_BYTES = -1, '-', 4096

if isNewer(storedFormat(), '1') then
  -- Changes nothing, and fails on a primary that has been demoted.
  redis.call('HDEL', KEYS[1], '')
  return {'newer', now, '', NO_WATERMARK, 0, 0, '', 0}
end

local exists = prepare('1')
local stored = redis.call('HMGET', KEYS[1],
  'server', 'round', 'roster', 'beat', 'need', 'since', 'before', 'grave', 'clearer', 'census', 'live')
local state = {server = stored[1] or nil, round = stored[2] or nil, roster = stored[3] or nil}
for i, name in ipairs({'beat', 'need', 'since', 'before', 'grave', 'clearer', 'census', 'live'}) do
  state[name] = tonumber(stored[3 + i]) or 0
end
-- Behind a proxy a node cannot name the server, and goes along with what older nodes call it.
if server == '?' then
  server = state.server or ''
end
local unique = now .. '-' .. node
local stayedConnected = status == 'serving' or status == 'moved'

local function member(text)
  local beat, mark, round = (text or ''):match('^(%d+):(-?%d+):(.*)$')
  return tonumber(beat) or 0, tonumber(mark) or NO_WATERMARK, round
end

if status == 'left' then
  if exists then
    set('n:' .. node, now .. ':' .. watermark .. ':left')
  end
  return {}
end

-- A round with 'grave' set stops every node. Any other stops only those that have just reconnected.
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
if exists and status == 'moved' and (gap or state.server ~= server) then
  -- Left over from an earlier layout, or carried here by a migrating slot.
  redis.call('DEL', KEYS[1])
  exists, state.need, state.round, state.roster, state.census = false, NOTHING, nil, nil, 0
end

if not exists then
  if not stayedConnected then
    open(CLEAR, true)
  end
elseif state.server ~= server then
  local ranAsReplica = server ~= '' and now - uptime < state.beat
  open(ranAsReplica and RELIST or CLEAR, true)
elseif server == '' and (status == 'new' or status == 'back') then
  -- This may be a restart, unless somebody's connection lived through it.
  open(gap and CLEAR or WITNESS, gap)
elseif gap then
  open(ACKS, true)
elseif status == 'back' then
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

local changes = {}
if not previous then
  changes, state.census = {'+' .. node}, 0
end

if state.need == RELIST and #ARGV >= FIRST_RELISTED then
  for i = FIRST_RELISTED, #ARGV do
    if redis.call('HSETNX', KEYS[1], 'n:' .. ARGV[i], now .. ':' .. NO_WATERMARK .. ':') == 1 then
      table.insert(changes, '+' .. ARGV[i])
    end
  end
  state.need = ACKS
end

local function isAwaited(text)
  local beat, _, round = member(text)
  return text and beat >= state.before - PRESENT and round ~= 'left' and round ~= state.round
end

-- One awaited member answers the question, so the hash remembers one. All are read only once that one has acked.
local function everyoneAcked()
  local awaited = redis.call('HGET', KEYS[1], 'awaited')
  if awaited and isAwaited(redis.call('HGET', KEYS[1], 'n:' .. awaited)) then
    return false
  end
  awaited = nil
  eachField('n:', function(field, text)
    awaited = awaited or isAwaited(text) and field:sub(3)
  end)
  set('awaited', awaited or '')
  return not awaited
end

local verdict = 'trust'
if state.need ~= NOTHING then
  local witnessed = stayedConnected and state.grave == 0
  if cleared == state.round or (witnessed and acked == state.round) or (state.need == ACKS and everyoneAcked()) then
    state.need = NOTHING
  elseif witnessed then
    verdict = 'witness'
  elseif (state.need == CLEAR or math.abs(now - state.since) > replayWait)
      and math.abs(now - state.clearer) > CLEAR_TIMEOUT then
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
      table.insert(changes, '-' .. field:sub(3))
    elseif now - beat < PRESENT and round ~= 'left' then
      state.live = state.live + 1
    end
  end)
end

-- The log is a run of words: '=<version>', '+<node>' and '-<node>'. Version 0.1.0 changes the roster and not the log,
-- so the log counts only while it ends with the current version.
local function readLog()
  local log, ending = redis.call('HGET', KEYS[1], 'changes') or '', ' =' .. (state.roster or '') .. ' '
  return log:sub(-#ending) == ending and log or ending
end

if #changes > 0 then
  local log = readLog()
  -- Two heartbeats of one node can fall in the same millisecond.
  state.roster = unique .. '.' .. time[2] % 1000
  set('changes', (log .. table.concat(changes, ' ') .. ' =' .. state.roster .. ' '):sub(-LOG_BYTES))
end

state.server, state.beat, state.round, state.roster = server, now, state.round or unique, state.roster or unique
set('format', '1', 'server', state.server, 'round', state.round, 'roster', state.roster, 'beat', state.beat,
  'need', state.need, 'since', state.since, 'before', state.before, 'grave', state.grave, 'clearer', state.clearer,
  'census', state.census, 'live', state.live)
redis.call('PEXPIRE', KEYS[1], KEEP)

local VERSION, IS_FULL = 7, 8
local reply = {verdict, now, state.round, storedWatermark, state.live, state.need == RELIST and 1 or 0, state.roster, 0}
if knownRoster == state.roster or knownRoster == NO_ROSTER_WANTED or verdict == 'wait' or verdict == 'clear' then
  reply[VERSION] = knownRoster
  return reply
end
local log = readLog()
local _, knownUpTo = log:find(' =' .. knownRoster .. ' ', 1, true)
if knownUpTo and knownRoster ~= '' then
  for change in log:sub(knownUpTo):gmatch(' ([+-]%S+)') do
    table.insert(reply, change)
  end
else
  reply[IS_FULL] = 1
  eachField('n:', function(field)
    table.insert(reply, field:sub(3))
  end)
end
return reply
