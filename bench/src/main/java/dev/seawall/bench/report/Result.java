package dev.seawall.bench.report;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a scenario found. The table's first metric is the one that it is about.
 *
 * @param remark Markdown that goes below the table, or nothing
 */
public record Result(Table table, List<Target> targets, String remark) {
    public Result(Table table, Target... targets) {
        this(table, Stream.of(targets).filter(Target::isMeasured).toList(), "");
    }

    public Result withRemark(String text) {
        return new Result(table, targets, text);
    }
}
