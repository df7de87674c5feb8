/** Health, meters and observations. */
@NullMarked
package dev.seawall.spring.internal.actuator;

import org.jspecify.annotations.NullMarked;
