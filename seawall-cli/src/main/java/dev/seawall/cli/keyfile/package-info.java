/** Files of keys, as people, spreadsheets and SQL clients save them. */
@NullMarked
package dev.seawall.cli.keyfile;

import org.jspecify.annotations.NullMarked;
