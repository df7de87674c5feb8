/** Makes the entries of tracked caches depend on the SQL of their loads, and tells writers what is depended on. */
@NullMarked
package dev.seawall.internal.tracking;

import org.jspecify.annotations.NullMarked;
