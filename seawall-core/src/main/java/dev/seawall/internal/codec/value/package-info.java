/** Turns a value into bytes and back, without trusting the bytes. */
@NullMarked
package dev.seawall.internal.codec.value;

import org.jspecify.annotations.NullMarked;
