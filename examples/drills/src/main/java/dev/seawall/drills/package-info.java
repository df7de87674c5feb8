/** The demo. {@link dev.seawall.drills.Drill} says what a drill is, and lists them. */
@NullMarked
package dev.seawall.drills;

import org.jspecify.annotations.NullMarked;
