/** Load, clocks and counters, and the rounds that they are read in. */
@NullMarked
package dev.seawall.bench.measure;

import org.jspecify.annotations.NullMarked;
