/** Judges a history. Nothing here talks to Seawall, Redis or the database. */
@NullMarked
package dev.seawall.chaos.check;

import org.jspecify.annotations.NullMarked;
