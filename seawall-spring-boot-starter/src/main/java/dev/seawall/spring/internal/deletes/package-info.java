/** Carries the application's own deletes of keys in Spring's layout over to Seawall's entries. */
@NullMarked
package dev.seawall.spring.internal.deletes;

import org.jspecify.annotations.NullMarked;
