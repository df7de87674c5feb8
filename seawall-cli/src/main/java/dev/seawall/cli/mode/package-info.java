/** The kill switch. */
@NullMarked
package dev.seawall.cli.mode;

import org.jspecify.annotations.NullMarked;
