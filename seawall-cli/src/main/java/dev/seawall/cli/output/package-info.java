/** What commands print, and how they end. */
@NullMarked
package dev.seawall.cli.output;

import org.jspecify.annotations.NullMarked;
