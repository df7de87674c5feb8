/** Connections to Redis: routing, time-outs and client tracking. The only package that uses Lettuce. */
@NullMarked
package dev.seawall.internal.redis;

import org.jspecify.annotations.NullMarked;
