/** Figures, and their tables and charts. */
@NullMarked
package dev.seawall.bench.report;

import org.jspecify.annotations.NullMarked;
