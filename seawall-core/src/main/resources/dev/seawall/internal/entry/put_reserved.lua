-- Does for one value under a reservation that has lasted what put.lua would, before the cost of the entry prelude.
if #ARGV == 7 then
  local token, deadline = ARGV[1], now + ARGV[6]
  local header = struct.pack('>BI6I2c8I6c4c4I6', 0xEB, now, 1, token, 0, ARGV[3], ARGV[4], deadline - deadline % 2)
  local old = swap(header .. ARGV[5], math.max(ARGV[2], ARGV[6] + ARGV[7]))
  if isReserved(old, token) and timeAt(old, 36) > now then
    return 0
  end
  restore(old)
end

