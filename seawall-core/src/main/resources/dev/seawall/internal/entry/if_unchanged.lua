-- Goes before mark.lua, and makes its reservation a mere mark if the key no longer has the given version.
do
  local lease, version, generation = read().lease, ARGV[5], ARGV[6]
  local unchanged = lease and lease.token == version and (lease.generation == '\0\0\0\0' or lease.generation == generation)
  ARGV[4] = unchanged and 'reserve' or 'renew'
end
