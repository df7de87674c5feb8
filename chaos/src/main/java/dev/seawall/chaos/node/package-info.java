/** One member of the fleet: an application that uses only the public API. */
@NullMarked
package dev.seawall.chaos.node;

import org.jspecify.annotations.NullMarked;
