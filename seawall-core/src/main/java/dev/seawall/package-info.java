/** Seawall's API. Start at {@link dev.seawall.Seawall}. */
@NullMarked
package dev.seawall;

import org.jspecify.annotations.NullMarked;
