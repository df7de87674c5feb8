/** The read path. It is written once, as chains of futures, for blocking and asynchronous callers alike. */
@NullMarked
package dev.seawall.internal.read;

import org.jspecify.annotations.NullMarked;
