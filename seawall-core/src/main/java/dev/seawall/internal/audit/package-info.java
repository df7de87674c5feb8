/** Compares a cache with its loader: the auditor and shadow mode. */
@NullMarked
package dev.seawall.internal.audit;

import org.jspecify.annotations.NullMarked;
