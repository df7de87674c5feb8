package dev.seawall.drills;

import io.lettuce.core.resource.ClientResources;

/** What a node is connected to during one run. */
record Wiring(RedisTarget redis, ClientResources resources, String namespace, Table table, Settings settings) {}
