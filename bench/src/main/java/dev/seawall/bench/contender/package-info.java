/** Seawall, its peers and the floors, each behind the same small interface. */
@NullMarked
package dev.seawall.bench.contender;

import org.jspecify.annotations.NullMarked;
