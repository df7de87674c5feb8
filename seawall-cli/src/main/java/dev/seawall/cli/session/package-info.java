/** The use of a namespace from outside its fleet. */
@NullMarked
package dev.seawall.cli.session;

import org.jspecify.annotations.NullMarked;
