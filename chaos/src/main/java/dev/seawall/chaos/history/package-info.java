/** What a run records, and the files that hold it. */
@NullMarked
package dev.seawall.chaos.history;

import org.jspecify.annotations.NullMarked;
