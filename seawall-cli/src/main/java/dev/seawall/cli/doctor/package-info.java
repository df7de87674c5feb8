/** Gathers the facts of a deployment, and judges them. */
@NullMarked
package dev.seawall.cli.doctor;

import org.jspecify.annotations.NullMarked;
