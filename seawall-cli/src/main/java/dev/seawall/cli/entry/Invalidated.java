package dev.seawall.cli.entry;

import dev.seawall.cli.output.Formats;
import dev.seawall.cli.output.Printer;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.session.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An invalidation that Redis has confirmed: of a tag, of tables, of a cache, or of so many of its keys.
 *
 * @param found how many of the keys held a value, or 1 if the tag was in use
 */
public record Invalidated(
        @Nullable String cache,
        @Nullable String tag,
        @Nullable List<String> tables,
        @Nullable Long keys,
        @Nullable Long found,
        Session.Propagation reach)
        implements Report {

    @Override
    public void print(Printer out) {
        boolean none = found != null && found == 0;
        if (tables != null) {
            out.line("Invalidated every tracked entry that depends on " + String.join(" or ", tables) + ".");
        } else if (tag != null) {
            out.line("Invalidated the tag '" + tag + "'."
                    + (none ? " Redis had no entry under it: check its spelling if you expected one." : ""));
        } else if (keys == null || found == null) {
            out.line("Cleared the cache '" + cache
                    + "'. Its entries keep their memory until they expire or are replaced.");
        } else {
            out.line("Invalidated " + Formats.count(keys, "key") + " of '" + cache + "', of which "
                    + Formats.count(found, "was", "were") + " cached."
                    + (none ? " If you expected more, check the spelling with inspect." : ""));
        }
        reach.print(out);
    }
}
