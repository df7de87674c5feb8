/** Wires the parts of one node together, and shuts them down in order. */
@NullMarked
package dev.seawall.internal.node;

import org.jspecify.annotations.NullMarked;
