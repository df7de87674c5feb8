-- This prelude matches the remedy to the evidence. From the widest: 'all' clears every cache; 'written' clears those that
-- are in use for writes, and makes the other entries suspect; 'relay' leaves it to the outbox; 'none' is needed.
local CAUSES = {
  gap = 'no node reached Redis for over a second',
  back = 'a node reconnected',
  failover = 'a replica took over',
  restart = 'Redis restarted, and no node that was in contact with it could check its data',
  checked = 'Redis restarted',
  older = 'Redis restarted, and its data lacks a heartbeat that it had acknowledged',
  again = 'Redis restarted before the nodes had recovered from an earlier fault',
  unlisted = 'a connecting node found no list of members, so Redis is new or has lost its data',
  unnamed = 'a node connected to a Redis that gives no run id, and may have restarted'
}

local function keepsAppendOnlyFile()
  local info = redis.pcall('INFO', 'persistence')
  return type(info) == 'string' and info:find('aof_enabled:1', 1, true) ~= nil
end

-- Returns the remedy for a round that cannot close by replays alone, and the evidence for it.
-- 'holdsPrefix' says that the shard has all writes up to the last heartbeat in its data, and lists who was there.
local function judge(state, holdsPrefix, knowsMembers)
  local cause = CAUSES[state.cause] or 'a node of version 0.1.0 saw a fault'
  if not holdsPrefix then
    return 'all', cause
  end

  local vanished, old, allHaveOutbox = {}, nil, true
  eachMember(function(name, text)
    if isOld(name) then
      noteOldMember((member(text)))
    end
    if wasPresent(name, text, state) then
      local _, _, round = member(text)
      if round ~= state.round then
        table.insert(vanished, name)
      end
      old = old or isOld(name) and name
      allHaveOutbox = allHaveOutbox and hasOutbox(name)
    end
  end)

  local evidence = cause
  if #vanished > 0 then
    evidence = evidence .. ', and ' .. listOf(vanished) .. ' did not replay within ' .. (now - state.since) .. ' ms'
  end
  if old then
    return 'all', evidence .. '; node ' .. old .. ' runs version 0.1.0'
  elseif #vanished > 0 then
    -- A row leaves the outbox once Redis has acknowledged it, so the relay cannot bring back what Redis has lost.
    local lostNothing = state.cause == 'gap' or state.cause == 'back'
    return allHaveOutbox and lostNothing and 'relay' or 'written', evidence
  elseif not knowsMembers then
    return 'written', evidence .. ', and no node knew the members from before'
  elseif state.cause == 'checked' and not keepsAppendOnlyFile() then
    return 'written', evidence .. ' from a snapshot, after which a node may have come, written and gone'
  end
  return 'none', evidence
end

-- A silent node may be cut off, and can write and die at any later time. So its silence counts again each time it doubles.
-- Returns the length of silence that it has reached since the last look, if any.
local function silenceReached(beat, lastLook)
  local SECOND_STEP, LAST_STEP = 30 * 1000, 32 * 60 * 1000
  local step, reached = PRESENT, nil
  while step <= math.min(now - beat, LAST_STEP) do
    reached = beat + step > lastLook and step or reached
    step = math.max(2 * step, SECOND_STEP)
  end
  return reached
end

local function suspectAll(evidence)
  set('suspicion', now .. ' ' .. evidence)
end

