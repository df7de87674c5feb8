/** The work that is measured, and the target of each. */
@NullMarked
package dev.seawall.bench.scenario;

import org.jspecify.annotations.NullMarked;
