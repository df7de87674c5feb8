-- This prelude reads the marks of open writes, which are a run of ':<token>=<end>'.

-- Returns the marks that last, except one token's, and when the latest of the others lapsed, or 0.
local function liveMarks(marks, token)
  local live, lapsedAt = {}, 0
  for owner, ends in marks:gmatch(':(%x+)=(%d+)') do
    if owner ~= token and tonumber(ends) > now then
      table.insert(live, ':' .. owner .. '=' .. ends)
    elseif owner ~= token then
      lapsedAt = math.max(lapsedAt, tonumber(ends))
    end
  end
  return table.concat(live), lapsedAt
end

local function markOf(token, termMillis)
  return string.format(':%s=%.0f', token, now + termMillis)
end

local micros = time[1] * 1000000 + time[2]

