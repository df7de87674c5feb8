package dev.seawall.cdc;

import dev.seawall.Invalidation;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the changes of one table mean for one cache. */
sealed interface Rule {
    String cache();

    List<String> columns();

    /** Text that differs between rules, as far as can be told without their code. */
    String describe();

    /** Adds what a change invalidates, and tells {@code readAsText} each column that it has read as a String, with its row. */
    void apply(Change change, Collection<Invalidation> found, BiConsumer<ColumnValues, String> readAsText);

    /** Names something for the old row and for the new one. */
    record PerRow(String kind, String cache, List<String> columns, Function<Row, List<Invalidation>> function)
            implements Rule {
        @Override
        public String describe() {
            return kind + " " + cache + " " + columns;
        }

        @Override
        public void apply(Change change, Collection<Invalidation> found, BiConsumer<ColumnValues, String> readAsText) {
            for (ColumnValues cells : change.rows()) {
                for (Row row : cells.readings(columns)) {
                    found.addAll(function.apply(new Row() {
                        @Override
                        public <T> @Nullable T get(String column, Class<T> type) {
                            T value = row.get(column, type);
                            if (type == String.class && value != null) {
                                readAsText.accept(cells, column.toLowerCase(Locale.ROOT));
                            }
                            return value;
                        }
                    }));
                }
            }
        }
    }

    /** Clears a cache when a parent's row changes in a way that a foreign key passes on, which no binlog shows. */
    record Cascade(String cache, List<String> columns, boolean onDelete, boolean onUpdate) implements Rule {
        @Override
        public String describe() {
            return toString();
        }

        @Override
        public void apply(Change change, Collection<Invalidation> found, BiConsumer<ColumnValues, String> readAsText) {
            boolean passedOn = switch (change.kind()) {
                case DELETE -> onDelete;
                case REKEY -> onUpdate;
                case UPDATE ->
                    onUpdate && !change.rows().get(0).agrees(change.rows().get(1), columns);
                case INSERT, TRUNCATE -> false;
            };
            if (passedOn) {
                found.add(Invalidation.ofCache(cache));
            }
        }
    }
}
