package dev.seawall.cdc;

import org.jspecify.annotations.Nullable;

/** A table's row before or after a change, with the columns that its mapping names. */
public interface Row {
    /**
     * Returns a column's value, or null for SQL's {@code NULL}. The name's letter case does not matter.
     *
     * @param type {@code String}, {@code Long}, {@code Integer}, {@code Short}, {@code BigInteger}, {@code BigDecimal},
     *     {@code Boolean}, {@code UUID}, {@code byte[]}, {@code LocalDate}, {@code LocalDateTime}, {@code Instant} or an
     *     enum. Any number type reads any column whose value it holds exactly.
     * @throws IllegalArgumentException if the mapping does not name the column, the log does not have it, or the value
     *     is not of that type
     */
    <T> @Nullable T get(String column, Class<T> type);
}
