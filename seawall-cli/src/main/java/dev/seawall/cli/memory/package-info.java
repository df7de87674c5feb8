/** Samples the keys of a namespace, and sums them up by cache. */
@NullMarked
package dev.seawall.cli.memory;

import org.jspecify.annotations.NullMarked;
