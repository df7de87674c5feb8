/** Meters and observations. Only this package and {@code SeawallMetrics} need Micrometer. */
@NullMarked
package dev.seawall.internal.metrics;

import org.jspecify.annotations.NullMarked;
