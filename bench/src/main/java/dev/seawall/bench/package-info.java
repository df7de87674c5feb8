/** Measures Seawall beside its peers, and writes the manual's performance page. */
@NullMarked
package dev.seawall.bench;

import org.jspecify.annotations.NullMarked;
