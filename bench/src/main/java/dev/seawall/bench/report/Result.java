package dev.seawall.bench.report;

import java.util.List;
import java.util.stream.Stream;

/** What a scenario found. The table's first metric is the one that it is about. */
public record Result(Table table, List<Target> targets) {
    public Result(Table table, Target... targets) {
        this(table, Stream.of(targets).filter(Target::isMeasured).toList());
    }
}
