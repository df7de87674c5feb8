-- A page is completed only if it has existed since before the scan, and it keeps every bit that writers added meanwhile.
local incompleteHeader, scanned = ARGV[1], ARGV[2]

local page = redis.call('GET', KEYS[1])
if not page or page:sub(1, #incompleteHeader) ~= incompleteHeader or #page > #scanned then
  return 0
end
redis.call('SET', KEYS[1], scanned, 'KEEPTTL')
local at = page:find('[^%z]', #incompleteHeader + 1)
while at do
  redis.call('SETRANGE', KEYS[1], at - 1, string.char(bit.bor(page:byte(at), scanned:byte(at))))
  at = page:find('[^%z]', at + 1)
end
return 1
