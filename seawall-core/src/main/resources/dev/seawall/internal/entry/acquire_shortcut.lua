-- Does what acquire.lua would for no key, or a lone tombstone, value, lease or mark, before the cost of the entry prelude.
-- SET NX GET reads without tracking the key, so a lease sends its own node no push. Redis 6 and a full Redis refuse it.
do
  local ends = ARGV[5] == '0' and 0 or now + ARGV[5]
  local leased = struct.pack('>BI6c8I6c4', 0xE5, now, ARGV[1], ends, ARGV[2] ~= '' and ARGV[2] or ARGV[8])
  local stored = redis.pcall('SET', KEYS[1], leased, 'NX', 'GET', 'PX', ARGV[6])
  if not stored then
    return {leased, now}
  elseif type(stored) == 'string' then
    local flags = stored:byte(1)
    local tombstone = flags == 0xE3 and 7 or flags == 0xEB and stored:sub(8, 9) == '\0\1'
        and stored:sub(18, 23) == '\0\0\0\0\0\0' and 23
    if #stored == tombstone and timeAt(stored, 2) < now + 600000 then
      leased = '\231' .. stored:sub(2, 7) .. leased:sub(8)
      redis.call('SET', KEYS[1], leased, 'KEEPTTL')
      redis.call('PEXPIRE', KEYS[1], ARGV[6], 'GT')
      return {leased, now}
    end
    local header = flags == 0xE0 and 1 or tombstone
        or flags == 0xF0 and stored:byte(2) == 1 and stored:sub(7, 10) == 'TTL:' and 28
    local live = header and #stored >= header + 14 and ARGV[4] == '0'
        and stored:sub(header + 1, header + 8) == ARGV[2] .. ARGV[3] and timeAt(stored, header + 9) > now
    local awaited = (flags == 0xE5 or flags == 0xE7) and #stored == 25 and stored:sub(22) == ARGV[2] and timeAt(stored, 16)
        or flags == 0xEF and #stored == 41 and timeAt(stored, 36)
    if live or (awaited and awaited > now and awaited < now + 600000) then
      redis.call('EXISTS', KEYS[1])
      return stored
    end
  end
end

