-- Only reads, so that Redis counts a use of the key, pushes nothing, and goes on tracking it.
-- EXISTS and PTTL do not count as a use, and GET would copy the value.
local reads, isHash = tonumber(ARGV[1]), ARGV[2] == 'true'
for _ = 1, reads do
  if isHash then
    redis.pcall('HLEN', KEYS[1])
  else
    redis.pcall('GETBIT', KEYS[1], 0)
  end
end
return 0
