/** What a local node has in place of Redis: keys on the heap, and an interpreter for the node's own scripts. */
@NullMarked
package dev.seawall.internal.redis.inprocess;

import org.jspecify.annotations.NullMarked;
