/** Loads that no caller waits for: reloads, pins and warm-up. */
@NullMarked
package dev.seawall.internal.refresh;

import org.jspecify.annotations.NullMarked;
