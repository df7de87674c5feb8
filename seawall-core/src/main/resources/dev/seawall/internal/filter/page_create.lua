-- A page is created once, empty and incomplete, under a key that names its build.
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2], 'NX')
return 0
