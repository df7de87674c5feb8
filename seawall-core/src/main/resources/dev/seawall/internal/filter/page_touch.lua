-- Changes nothing. Nodes read a page once and keep it, so without this Redis would evict pages before anything else.
if redis.call('EXISTS', KEYS[1]) == 0 then
  return 0
end
redis.pcall('GETBIT', KEYS[1], 0)
return 1
