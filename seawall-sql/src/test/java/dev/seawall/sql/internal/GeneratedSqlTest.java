package dev.seawall.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whenever a write changes a query's answer, their tags intersect. {@code -Dseawall.sql.seeds=N} runs longer. */
class GeneratedSqlTest {
    private static final int SEEDS = Integer.getInteger("seawall.sql.seeds", 2);
    private static final int QUERIES = 70;
    private static final int WRITES = 70;
    private static final int WRITES_PER_REFILL = 10;

    private int changed;
    private int spared;
    private int unchanged;

    @ParameterizedTest
    @EnumSource
    void aWriteThatChangesAnAnswerTouchesOneOfItsTags(Database database) throws SQLException {
        for (int seed = 1; seed <= SEEDS; seed++) {
            try (Connection connection = database.fresh()) {
                run(new SqlGenerator(database, seed), connection, seed);
            }
        }
        System.out.printf("%s: %d answers changed; %d of %d others spared%n", database, changed, spared, unchanged);
        assertThat(changed).isGreaterThan(100);
        // Tags that always met would pass too.
        assertThat(spared).isGreaterThan(unchanged / 3);
    }

    private void run(SqlGenerator generator, Connection connection, int seed) throws SQLException {
        Database.run(connection, generator.schema().toArray(String[]::new));
        // The writer never hears of the indexes.
        SqlTracker writer = SqlTracker.open("shop", connection);
        Database.run(connection, generator.indexes().toArray(String[]::new));
        SqlTracker reader = SqlTracker.open("shop", connection);
        assertThat(reader.catalogTag()).isEqualTo(writer.catalogTag());
        String schema = SqlTracker.currentSchema(connection);

        Map<Sql, Set<String>> queries = new LinkedHashMap<>();
        Set<String> watched = new HashSet<>();
        while (queries.size() < QUERIES) {
            Sql query = generator.query();
            Dependencies dependencies = new Dependencies();
            dependencies.add(reader.plan(query.text(), schema), query.parameters());
            assertThat(dependencies.untracked()).as("%s", query).isNull();
            queries.put(query, dependencies.tags());
            watched.addAll(dependencies.watches());
        }
        Watches watches = new Watches(watched);

        Map<Sql, List<String>> answers = new HashMap<>();
        for (int i = 0; i < WRITES; i++) {
            if (i % WRITES_PER_REFILL == 0) {
                for (Sql row : generator.rows()) {
                    row.execute(connection, null);
                }
                for (Sql query : queries.keySet()) {
                    answers.put(query, query.answer(connection));
                }
            }
            Sql write = generator.write();
            Plan plan = writer.plan(write.text(), schema);
            Changes changes = new Changes();
            try {
                changes.add(plan, write.parameters(), write.execute(connection, plan.generatedKeyColumn()));
            } catch (SQLException e) {
                assertThat(e.getSQLState()).as("%s: %s", write, e).matches("2[123].*");
                continue;
            }
            Set<String> touched = changes.tags(watches);
            for (Map.Entry<Sql, Set<String>> query : queries.entrySet()) {
                List<String> answer = query.getKey().answer(connection);
                boolean untouched = Collections.disjoint(query.getValue(), touched);
                if (answer.equals(answers.put(query.getKey(), answer))) {
                    unchanged++;
                    spared += untouched ? 1 : 0;
                } else {
                    changed++;
                    assertThat(untouched)
                            .as("seed %d: %s is stale after %s=%s", seed, query, write, touched)
                            .isFalse();
                }
            }
        }
    }
}
