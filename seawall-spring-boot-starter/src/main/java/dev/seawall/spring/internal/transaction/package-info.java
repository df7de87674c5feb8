/** Tells Seawall of Spring's transactions and persistence contexts. */
@NullMarked
package dev.seawall.spring.internal.transaction;

import org.jspecify.annotations.NullMarked;
