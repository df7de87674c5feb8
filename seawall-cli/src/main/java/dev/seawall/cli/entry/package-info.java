/** Keys as users give them, and entries in words. */
@NullMarked
package dev.seawall.cli.entry;

import org.jspecify.annotations.NullMarked;
