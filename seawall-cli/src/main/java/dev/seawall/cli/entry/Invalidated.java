package dev.seawall.cli.entry;

import dev.seawall.cli.output.Formats;
import dev.seawall.cli.output.Printer;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.session.Session;
import org.jspecify.annotations.Nullable;

/**
 * An invalidation that Redis has confirmed: of a tag, of a cache, or of so many of its keys.
 *
 * @param found how many of the keys held a value, or 1 if the tag was in use
 */
public record Invalidated(
        @Nullable String cache,
        @Nullable String tag,
        @Nullable Long keys,
        @Nullable Long found,
        Session.Propagation reach)
        implements Report {

    @Override
    public void print(Printer out) {
        boolean none = found != null && found == 0;
        if (tag != null) {
            out.line("Invalidated the tag '" + tag + "'."
                    + (none ? " Redis had no entry under it: check its spelling if you expected one." : ""));
        } else if (keys == null || found == null) {
            out.line("Cleared the cache '" + cache
                    + "'. Its entries keep their memory until they expire or are replaced.");
        } else {
            out.line("Invalidated " + Formats.count(keys, "key") + " of '" + cache + "'. "
                    + (none
                            ? "Redis held no value for " + (keys == 1 ? "it" : "any")
                                    + ": check the spelling if you expected one."
                            : "Redis held a value for " + (keys == 1 ? "it" : Formats.number(found)) + "."));
        }
        reach.print(out);
    }
}
