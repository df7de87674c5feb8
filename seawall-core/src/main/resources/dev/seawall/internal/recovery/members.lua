-- This prelude reads the members. A member is 'n:<node>' = '<last beat>:<watermark>:<round acked>'.
-- Its name ends in a suffix that Recording.java describes, unless it runs version 0.1.0.
local NO_WATERMARK, DAY = -1, 24 * 3600 * 1000

-- A member that has missed this much of the others' heartbeats was gone before any outage that follows.
-- Version 0.1.0 promises to be waited for longer.
local SILENT, PRESENT = 1500, 5000

local function member(text)
  local beat, mark, round = (text or ''):match('^(%d+):(-?%d+):(.*)$')
  return tonumber(beat) or 0, tonumber(mark) or NO_WATERMARK, round
end

local function eachMember(action)
  eachField('n:', function(field, text)
    action(field:sub(3), text)
  end)
end

local function isOld(name)
  return not name:find('.', 1, true)
end

local function hasOutbox(name)
  return name:find('.o', 1, true) ~= nil
end

-- Returns whether the round waits for a member. One that a lagging replica shows as silent may have come back since.
local function wasPresent(name, text, state)
  local beat, _, round = member(text)
  local window = (isOld(name) or state.lagged == 1) and PRESENT or SILENT
  return text and round ~= 'left' and beat >= state.before - window
end

-- Version 0.1.0 does not record which caches it writes, so all count as written for a day after it was last heard from.
local function noteOldMember(beat)
  local ends = (redis.call('HGET', KEYS[1], 'w:old') or ''):match('^%d+')
  if beat + DAY > (tonumber(ends) or now) then
    set('w:old', (beat + DAY) .. ' \tall')
  end
end

local function listOf(names)
  local SHOWN = 3
  local others = #names > SHOWN and ' and ' .. (#names - SHOWN) .. ' more' or ''
  return (#names > 1 and 'nodes ' or 'node ') .. table.concat(names, ', ', 1, math.min(#names, SHOWN)) .. others
end

