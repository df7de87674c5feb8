/** What Seawall's own cache annotations say of a method, and the checks of that. */
@NullMarked
package dev.seawall.spring.internal.annotation;

import org.jspecify.annotations.NullMarked;
