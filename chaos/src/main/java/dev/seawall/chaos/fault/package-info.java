/** The servers and processes of a run, and the faults that strike them. */
@NullMarked
package dev.seawall.chaos.fault;

import org.jspecify.annotations.NullMarked;
