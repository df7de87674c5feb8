/** The write path: mark, change the database, invalidate. */
@NullMarked
package dev.seawall.internal.write;

import org.jspecify.annotations.NullMarked;
