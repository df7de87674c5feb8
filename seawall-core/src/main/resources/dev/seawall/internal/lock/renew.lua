-- Only a lease that has not ended is extended, and only for the grant that it began with.
if owner ~= ticket or token ~= tonumber(ARGV[2]) or ends <= now then
  return {0}
end
ends = math.max(ends, now + tonumber(ARGV[3]))
save()
return {1}
