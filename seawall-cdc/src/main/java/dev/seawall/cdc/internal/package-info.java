/** Not API: classes that are public because Debezium creates them by name. */
@NullMarked
package dev.seawall.cdc.internal;

import org.jspecify.annotations.NullMarked;
