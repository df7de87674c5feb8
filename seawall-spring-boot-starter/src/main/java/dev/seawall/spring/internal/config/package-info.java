/** From properties and beans to a node and its caches. */
@NullMarked
package dev.seawall.spring.internal.config;

import org.jspecify.annotations.NullMarked;
