-- Does for a key that no other write has marked what invalidate.lua would, before the cost of the entry prelude.
-- It signs the tombstone 'always', 'never', or only if the writer's reservation has lasted ('reserved').
do
  local token, signs = ARGV[1], ARGV[3]
  local tombstone = signs == 'never' and struct.pack('>BI6', 0xE3, now) or struct.pack('>BI6I2c8I6', 0xEB, now, 1, token, 0)
  local old = swap(tombstone, ARGV[2])
  if isReserved(old, token) or (signs ~= 'reserved' and isUnmarked(old)) then
    return 0
  end
  restore(old)
end

