/** The interceptors behind the annotations. */
@NullMarked
package dev.seawall.spring.internal.advice;

import org.jspecify.annotations.NullMarked;
