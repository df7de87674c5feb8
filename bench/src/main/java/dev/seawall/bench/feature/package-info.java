/** Every feature of Seawall, timed through each way of calling it. */
@NullMarked
package dev.seawall.bench.feature;

import org.jspecify.annotations.NullMarked;
