/** The commands and their options. */
@NullMarked
package dev.seawall.cli;

import org.jspecify.annotations.NullMarked;
