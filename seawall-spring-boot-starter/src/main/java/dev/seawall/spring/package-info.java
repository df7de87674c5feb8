/** Seawall behind Spring's cache annotations. An application needs none of these types to begin with. */
@NullMarked
package dev.seawall.spring;

import org.jspecify.annotations.NullMarked;
