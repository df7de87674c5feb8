/** Decides which loads may reach the database, and when. Start at {@link dev.seawall.internal.gate.Gate}. */
@NullMarked
package dev.seawall.internal.gate;

import org.jspecify.annotations.NullMarked;
