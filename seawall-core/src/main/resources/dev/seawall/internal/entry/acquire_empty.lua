-- Does for a key that does not exist what acquire.lua would, before the cost of the entry prelude.
do
  local token, leaseMillis = ARGV[1], tonumber(ARGV[5])
  local leased = struct.pack('>BI6c8I6c4', 0xE5, now, token, leaseMillis > 0 and now + leaseMillis or 0, ARGV[2])
  if redis.call('SET', KEYS[1], leased, 'NX', 'PX', ARGV[6]) then
    return {'granted', token, now, now, 0}
  end
end

