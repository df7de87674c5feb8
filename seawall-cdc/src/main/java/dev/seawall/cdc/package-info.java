/** Invalidates what the database's log shows to have changed. Start at {@link dev.seawall.cdc.ChangeCapture}. */
@NullMarked
package dev.seawall.cdc;

import org.jspecify.annotations.NullMarked;
