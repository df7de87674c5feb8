-- Only reads, so that Redis counts a use of the key, pushes nothing, and goes on tracking it.
-- EXISTS and PTTL do not count as a use, and GET would copy the value.
for _ = 1, tonumber(ARGV[1]) do
  redis.pcall('GETBIT', KEYS[1], 0)
end
return 0
