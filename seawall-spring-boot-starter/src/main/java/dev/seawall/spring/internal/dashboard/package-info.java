/** The {@code seawall} endpoint: a report on one node, and the page that shows it. */
@NullMarked
package dev.seawall.spring.internal.dashboard;

import org.jspecify.annotations.NullMarked;
