-- Reads a time of six bytes, for a shortcut.
local function timeAt(bytes, at)
  local a, b, c, d, e, f = bytes:byte(at, at + 5)
  return ((((a * 256 + b) * 256 + c) * 256 + d) * 256 + e) * 256 + f
end

