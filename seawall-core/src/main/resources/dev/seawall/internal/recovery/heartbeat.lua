-- A shard is trusted only while no round is open, and a round closes only once no write can be missing from the shard.
-- The protocol page tells how rounds open and close.
-- 'roster' is a version that changes with the set of members, and 'changes' is the log of its latest versions.
local node, status, server, uptime = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local expectedWatermark, watermark = tonumber(ARGV[5]), tonumber(ARGV[6])
local acked, remedied, knownRoster, replayWait = ARGV[7], ARGV[8], ARGV[9], tonumber(ARGV[10])
local oldestWriteAge = tonumber(ARGV[11])
-- The server that last answered this node's heartbeat, and when.
local lastServer, lastBeat = ARGV[12], tonumber(ARGV[13])
-- A local node has its store to itself and cannot be cut off from it, so its silence is a mere pause.
local isLocal = ARGV[14] == 'true'
local FIRST_RELISTED = 15

local GAP, CLEAR_TIMEOUT, MEMBER_KEPT = 1000, 1000, 3600 * 1000
local NOTHING, ACKS, RELIST, WITNESS, CLEAR = 0, 1, 2, 3, 4
local NO_ROSTER_WANTED, LOG_BYTES = '-', 4096

if isNewer(storedFormat(), '1') then
  -- Changes nothing, and fails on a primary that has been demoted.
  redis.call('HDEL', KEYS[1], '')
  return {'newer', now, '', NO_WATERMARK, 0, 0, '', 0, '', ''}
end

local exists = prepare('1')
local stored = redis.call('HMGET', KEYS[1],
  'server', 'round', 'roster', 'cause', 'restart', 'relayed',
  'beat', 'need', 'since', 'before', 'grave', 'clearer', 'census', 'live', 'looked', 'lagged')
local state = {server = stored[1] or nil, round = stored[2] or nil, roster = stored[3] or nil}
for i, name in ipairs({'cause', 'restart', 'relayed'}) do
  state[name] = stored[3 + i] or ''
end
for i, name in ipairs({'beat', 'need', 'since', 'before', 'grave', 'clearer', 'census', 'live', 'looked', 'lagged'}) do
  state[name] = tonumber(stored[6 + i]) or 0
end
-- Behind a proxy a node cannot name the server, and goes along with what older nodes call it.
if server == '?' then
  server = state.server or ''
end
local unique = now .. '-' .. node
local stayedConnected = status == 'serving' or status == 'moved'

if status == 'left' then
  if exists then
    set('n:' .. node, now .. ':' .. watermark .. ':left')
  end
  return {}
end

-- A round with 'grave' set stops every node. Any other stops only those that have just reconnected.
local function open(need, grave, cause)
  if state.need == NOTHING then
    state.before, state.grave, state.lagged = state.beat, 0, 0
  end
  if state.need == NOTHING or need > ACKS then
    state.cause = cause
  end
  if state.need == NOTHING or grave then
    state.round, state.since, state.clearer = unique, now, 0
  end
  state.need, state.grave = math.max(state.need, need), grave and 1 or state.grave
end

local gap = math.abs(now - state.beat) > GAP and not isLocal
if exists and status == 'moved' and (gap or state.server ~= server) then
  -- Left over from an earlier layout, or carried here by a migrating slot.
  redis.call('DEL', KEYS[1])
  exists, state.need, state.round, state.roster, state.census = false, NOTHING, nil, nil, 0
end

if not exists then
  if not stayedConnected then
    open(CLEAR, true, 'unlisted')
  end
elseif state.server ~= server then
  local ranAsReplica = server ~= '' and now - uptime < state.beat
  local isFirstLoss = state.need == NOTHING or state.cause == 'gap' or state.cause == 'back'
  state.restart = not ranAsReplica and server ~= '' and state.server and state.server .. ' ' .. server or ''
  if ranAsReplica then
    open(RELIST, true, state.need == CLEAR and 'again' or 'failover')
  else
    open(CLEAR, true, isFirstLoss and 'restart' or 'again')
  end
elseif server == '' and (status == 'new' or status == 'back') then
  -- This may be a restart, unless somebody's connection lived through it.
  open(gap and CLEAR or WITNESS, gap, 'unnamed')
elseif gap then
  open(ACKS, true, 'gap')
elseif status == 'back' then
  open(ACKS, false, 'back')
end

local previous = redis.call('HGET', KEYS[1], 'n:' .. node)
local storedBeat, storedWatermark = member(previous)

if state.cause == 'failover' and storedBeat < lastBeat then
  state.lagged = 1
end

-- After a restart, each node that knew the earlier process checks the data for its last heartbeat, however late it comes.
local formerServer, restartedAs = state.restart:match('^(%S+) (%S+)$')
local followsRestart = restartedAs == server
if followsRestart and lastServer ~= '' and lastServer ~= server then
  if lastServer ~= formerServer or storedBeat < lastBeat then
    open(CLEAR, true, 'older')
    state.restart = ''
  elseif state.cause == 'restart' and wasPresent(node, previous, state) then
    state.cause = 'checked'
  end
end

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

local function isAwaited(name, text)
  local _, _, round = member(text)
  return wasPresent(name, text, state) and round ~= state.round
end

-- One awaited member answers the question, so the hash remembers one. All are read only once that one has acked.
local function everyoneAcked()
  local awaited = redis.call('HGET', KEYS[1], 'awaited')
  if awaited and isAwaited(awaited, redis.call('HGET', KEYS[1], 'n:' .. awaited)) then
    return false
  end
  awaited = nil
  eachMember(function(name, text)
    awaited = awaited or isAwaited(name, text) and name
  end)
  set('awaited', awaited or '')
  return not awaited
end

-- A member that sends heartbeats has not vanished, and may only have much to replay. But no read is served meanwhile.
local function isOverdue()
  local PATIENCE_IN_WAITS = 3
  local waited = math.abs(now - state.since)
  if waited <= replayWait or waited > PATIENCE_IN_WAITS * replayWait then
    return waited > replayWait
  end
  local awaited = redis.call('HGET', KEYS[1], 'awaited') or ''
  local beat, mark = member(redis.call('HGET', KEYS[1], 'n:' .. awaited))
  return mark == NO_WATERMARK or beat < state.since or now - beat > GAP
end

-- Returns the verdict of a round that is open, and the evidence for a clear.
local function decide()
  local witnessed = stayedConnected and state.grave == 0
  local isChecking = followsRestart and (state.cause == 'restart' or state.cause == 'checked')
  local holdsPrefix = state.need <= RELIST or (isChecking and state.cause == 'checked')
  if remedied == 'all ' .. state.round then
    state.restart, state.looked = '', now
    return 'trust'
  elseif (remedied == 'written ' .. state.round and holdsPrefix) or (witnessed and acked == state.round) then
    return 'trust'
  end

  local replayed = (state.need == ACKS or isChecking) and everyoneAcked()
  local isHopeless = state.need == CLEAR and not isChecking
  if replayed and state.need == ACKS then
    return 'trust'
  elseif witnessed then
    return 'witness'
  elseif not (replayed or isHopeless or isOverdue()) or math.abs(now - state.clearer) <= CLEAR_TIMEOUT then
    return 'wait'
  end

  local remedy, evidence = judge(state, holdsPrefix, state.need ~= RELIST)
  if remedy == 'none' or remedy == 'relay' then
    state.relayed = remedy == 'relay' and state.round or ''
    return 'trust'
  elseif remedy == 'written' then
    suspectAll(evidence)
    state.looked = now
  end
  state.clearer = now
  return remedy, evidence
end

local verdict, evidence = 'trust', nil
if state.need ~= NOTHING then
  verdict, evidence = decide()
  if verdict == 'trust' then
    state.need, state.cause = NOTHING, ''
  end
end
if verdict == 'trust' and state.relayed == state.round and not stayedConnected then
  verdict = 'relay'
end

-- A node of version 0.1.0 takes the census too, and does not look for silence.
local looks = state.need == NOTHING and math.abs(now - state.looked) > GAP
if looks or math.abs(now - state.census) > GAP then
  local silent, silence, lastOldBeat = {}, nil, 0
  state.census, state.live = now, 0
  eachMember(function(name, text)
    local beat, _, round = member(text)
    local reached = looks and round ~= 'left' and not hasOutbox(name) and silenceReached(beat, state.looked)
    if reached then
      table.insert(silent, name)
      silence = math.min(silence or reached, reached)
    end
    lastOldBeat = math.max(lastOldBeat, isOld(name) and beat or 0)
    if now - beat > MEMBER_KEPT and state.need == NOTHING then
      redis.call('HDEL', KEYS[1], 'n:' .. name, 'o:' .. name)
      table.insert(changes, '-' .. name)
    elseif now - beat < PRESENT and round ~= 'left' then
      state.live = state.live + 1
    end
  end)
  if lastOldBeat > 0 then
    noteOldMember(lastOldBeat)
  end
  if silence then
    suspectAll(listOf(silent) .. ' sent no heartbeat for ' .. math.floor(silence / 1000) .. ' s, and did not sign off')
  end
  state.looked = looks and now or state.looked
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
  'census', state.census, 'live', state.live, 'looked', state.looked, 'cause', state.cause, 'restart', state.restart,
  'relayed', state.relayed, 'lagged', state.lagged)
redis.call('PEXPIRE', KEYS[1], DAY)

local VERSION, IS_FULL = 7, 8
local reply = {verdict, now, state.round, storedWatermark, state.live, state.need == RELIST and 1 or 0, state.roster, 0,
  evidence or '', redis.call('HGET', KEYS[1], 'suspicion') or ''}
if knownRoster == state.roster or knownRoster == NO_ROSTER_WANTED or (state.need ~= NOTHING and verdict ~= 'witness') then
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
  eachMember(function(name)
    table.insert(reply, name)
  end)
end
return reply
