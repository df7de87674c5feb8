/** What the command line needs of the core. It works on a namespace from outside, and never joins the fleet. */
@NullMarked
package dev.seawall.internal.admin;

import org.jspecify.annotations.NullMarked;
