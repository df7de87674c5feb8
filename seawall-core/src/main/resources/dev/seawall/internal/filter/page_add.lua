-- Afterwards the page has these bits or is gone. An add never creates a page, and changes none that has the bits.
if redis.call('EXISTS', KEYS[1]) == 0 then
  return 0
end
for _, position in ipairs(ARGV) do
  if redis.pcall('GETBIT', KEYS[1], position) ~= 1 and type(redis.pcall('SETBIT', KEYS[1], position, 1)) == 'table' then
    -- Memory is full, or it is not a page.
    return redis.call('DEL', KEYS[1])
  end
end
return 0
