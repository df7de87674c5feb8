/** The settings and state of one cache, which the read and write paths share. */
@NullMarked
package dev.seawall.internal.cache;

import org.jspecify.annotations.NullMarked;
