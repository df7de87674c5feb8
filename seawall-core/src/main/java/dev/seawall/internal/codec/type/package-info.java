/** Reflection that keys and values share: generic types, and the state of a class. */
@NullMarked
package dev.seawall.internal.codec.type;

import org.jspecify.annotations.NullMarked;
