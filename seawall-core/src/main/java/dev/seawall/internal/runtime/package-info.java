/** A node's clock and threads. */
@NullMarked
package dev.seawall.internal.runtime;

import org.jspecify.annotations.NullMarked;
