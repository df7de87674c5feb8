/** Runs a fleet through a seeded schedule of faults, and checks its history against the contract. */
@NullMarked
package dev.seawall.chaos;

import org.jspecify.annotations.NullMarked;
