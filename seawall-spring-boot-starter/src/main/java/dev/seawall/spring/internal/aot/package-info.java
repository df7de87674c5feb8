/** Hints for native images. Only Spring's ahead-of-time processing loads these classes. */
@NullMarked
package dev.seawall.spring.internal.aot;

import org.jspecify.annotations.NullMarked;
