-- Does for a key that holds nothing but the caller's lease what fill.lua would, before the cost of the entry prelude.
if ARGV[8] == 'current' then
  local bytes = redis.pcall('GET', KEYS[1])
  if type(bytes) == 'string' and #bytes == 25 and bytes:byte(1) == 0xE5 and bytes:sub(8, 15) == ARGV[1] then
    local deadline = now + ARGV[5]
    deadline = deadline - deadline % 2
    redis.call('SET', KEYS[1], struct.pack('>Bc4c4I6', 0xE0, ARGV[2], ARGV[3], deadline) .. ARGV[4], 'PX', ARGV[6])
    return deadline
  end
end

