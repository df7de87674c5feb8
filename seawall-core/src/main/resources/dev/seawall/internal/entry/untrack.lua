-- Leaves the data as it is. Redis tracks the read of a missing key until that key changes, so this changes it and back.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('SET', KEYS[1], '')
  redis.call('DEL', KEYS[1])
end
return 0
