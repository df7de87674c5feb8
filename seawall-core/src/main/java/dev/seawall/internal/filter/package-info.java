/** A cache's key filter: its pages in this process, and its builds. */
@NullMarked
package dev.seawall.internal.filter;

import org.jspecify.annotations.NullMarked;
