-- Does for a key that no other write has marked what mark.lua would, before the cost of the entry prelude.
if ARGV[4] ~= 'renew' then
  local token = ARGV[1]
  local old = swap(struct.pack('>BI6c8I6I4I2c8I6', 0xEF, now, token, 0, 0, 1, token, now + ARGV[2]), ARGV[2] + ARGV[3])
  if isUnmarked(old) then
    if ARGV[4] == 'mark' then
      return 0
    end
    local written = old and #old >= 7 and bit.band(old:byte(1), 0xE3) == 0xE3
    return {now, written and timeAt(old, 2) or 0, written and isSigned(old) and old:sub(10, 17) or nil}
  end
  restore(old)
end

