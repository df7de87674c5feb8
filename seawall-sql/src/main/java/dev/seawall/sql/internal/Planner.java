package dev.seawall.sql.internal;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts the statements of a text by their first words, and hands queries and writes to the analysis. */
final class Planner {
    private static final Set<String> TEMPORARY = Set.of("temp", "temporary");
    private static final Set<String> BEFORE_TEMPORARY =
            Functions.words("create replace global local memory cached into");
    private static final Set<String> BEFORE_CREATED_NAME = Functions.words("table recursive view if not exists .");

    private final Findings found;
    private final TemporaryTables temporary;
    private final @Nullable String schema;
    private final Dialect dialect;
    private final boolean parses;

    private Planner(Catalog catalog, TemporaryTables temporary, @Nullable String schema, boolean parses) {
        this.parses = parses;
        this.found = new Findings(catalog);
        this.temporary = temporary;
        this.schema = schema;
        this.dialect = catalog.dialect();
    }

    /** Unless it {@code parses}, the plan is broad, and good only for telling that the text is harmless. */
    static Plan plan(Catalog catalog, TemporaryTables temporary, String sql, @Nullable String schema, boolean parses) {
        Planner planner = new Planner(catalog, temporary, schema, parses);
        Findings found = planner.found;
        try {
            List<List<Token>> statements = Lexer.statements(sql, catalog.dialect());
            for (List<Token> tokens : statements) {
                if (found.effects.contains(Effect.SCHEMA)) {
                    found.anything("it goes on after changing the schema");
                }
                found.endsTransaction = false;
                if (found.untracked == null) {
                    found.outline = Token.outline(tokens);
                }
                planner.statement(new Source(tokens, catalog.dialect()));
            }
            if (statements.size() > 1) {
                // Generated keys would not tell which statement they are of.
                List<Change> changes = List.copyOf(found.changes);
                found.changes.clear();
                changes.forEach(change -> found.changes.add(change.withoutGeneratedKeys()));
            }
        } catch (NotUnderstoodException e) {
            planner.unknown(e.reason());
        } catch (RuntimeException | StackOverflowError e) {
            // The tree has shapes that nobody foresaw, and the application's statement must run all the same.
            planner.unknown("its analysis failed with " + e.getClass().getSimpleName());
        }
        return new Plan(found);
    }

    private void statement(Source source) {
        Token first = source.tokens().get(0);
        switch (first.kind() == Token.Kind.WORD || first.is("(") ? first.text() : "") {
            case "select", "with", "values", "table", "(" -> query(source);
            case "insert", "update", "delete", "merge", "replace" -> write(source);
            case "truncate" -> {
                commitsOutsidePostgresql();
                write(source);
            }
            case "create", "alter", "drop", "rename", "grant", "revoke", "comment", "import", "runscript" ->
                ddl(source);
            case "begin", "start" -> begin(source);
            case "commit", "end" -> end(source, Effect.COMMIT);
            case "rollback", "abort" -> end(source, source.has("to") ? Effect.SAVEPOINT : Effect.ROLLBACK);
            case "savepoint", "release" -> found.effects.add(Effect.SAVEPOINT);
            case "use", "reset", "discard" -> found.effects.add(Effect.SCHEMA);
            case "set" -> set(source);
            case "lock", "unlock", "vacuum", "checkpoint", "flush" -> commitsOutsidePostgresql();
            case "listen", "unlisten", "notify", "deallocate", "close" -> {}
            case "show" -> {
                found.effects.add(Effect.READ);
                found.untracked("it asks about the server");
            }
            case "explain", "describe", "desc" -> unparsedQuery(source, "it asks about the server");
            case "call" -> {
                if (dialect == Dialect.H2) {
                    unparsedQuery(source, "it is a CALL");
                } else {
                    unknown("it calls a procedure");
                }
            }
            default -> unknown("statements of its kind are not analysed");
        }
    }

    private void query(Source source) {
        found.effects.add(Effect.READ);
        Source inner = dataChangeTable(source);
        if (inner != null) {
            write(inner);
        } else if (source.has("into") && !source.has("insert", "merge")) {
            ddl(source);
        } else if (!analyze(source)) {
            unparsedQuery(source, "it does not parse");
        }
    }

    /** Returns the write in H2's {@code select id from final table (insert ...)}, or null. */
    private @Nullable Source dataChangeTable(Source source) {
        List<Token> tokens = source.tokens();
        int open = tokens.indexOf(new Token(Token.Kind.SYMBOL, "("));
        int close = tokens.lastIndexOf(new Token(Token.Kind.SYMBOL, ")"));
        boolean matches = dialect == Dialect.H2
                && source.is(open - 1, "table")
                && source.is(open - 3, "from")
                && close > open + 1
                && close >= tokens.size() - 3
                && !source.is(open + 1, "select");
        return matches ? new Source(tokens.subList(open + 1, close), dialect) : null;
    }

    private void write(Source source) {
        if (!parses) {
            found.anything("it writes");
        } else if (!analyze(source)) {
            new TokenAnalyzer(found, source).findWrittenTables();
        }
    }

    private boolean analyze(Source source) {
        try {
            return parses && new QueryAnalyzer(found, temporary, Rewrites.apply(source), schema, 0).analyze();
        } catch (StackOverflowError e) {
            // A few thousand ORs in a row make the tree that deep.
            return false;
        }
    }

    /** A query that names nothing that could write needs no parse to be harmless. */
    private void unparsedQuery(Source source, String reason) {
        found.effects.add(Effect.READ);
        found.untracked(reason);
        checkHarmless(source, reason);
    }

    private void checkHarmless(Source source, String reason) {
        new TokenAnalyzer(found, source).findCalls(false);
        for (int i = 0; i < source.tokens().size(); i++) {
            Token token = source.tokens().get(i);
            boolean locks = source.is(i - 1, "for") || source.is(i - 1, "key");
            if (token.is("insert")
                    || token.is("delete")
                    || token.is("merge")
                    || token.is("execute")
                    || token.is("into")
                    || (token.is("replace") && !source.is(i + 1, "("))
                    || (token.is("update") && !locks)) {
                found.anything(reason);
            } else if (token.isName()) {
                for (TableInfo table : found.catalog.named(token.text())) {
                    new QueryAnalyzer(found, temporary, source, schema, 0).expandView(table);
                }
            }
        }
    }

    private void ddl(Source source) {
        for (int i = 0; i < source.tokens().size(); i++) {
            if (source.is(i, "pg_temp") || (source.isAny(i, TEMPORARY) && source.isAny(i - 1, BEFORE_TEMPORARY))) {
                Optional.ofNullable(source.nameAfter(i, BEFORE_CREATED_NAME)).ifPresent(temporary::add);
            }
        }
        found.effects.add(Effect.DDL);
        commitsOutsidePostgresql();
        if (onlyAdds(source)) {
            found.effects.add(Effect.WRITE);
        } else {
            found.anything("it is DDL");
        }
    }

    /** Applications run such DDL at each start. It changes no row, and nothing that the analysis of a known table rests on. */
    private static boolean onlyAdds(Source source) {
        return source.is(0, "create")
                && Stream.of("table", "index", "sequence").anyMatch(kind -> source.is(1, kind))
                && !source.has("select", "with", "values", "execute", "call");
    }

    private void begin(Source source) {
        if (source.has("atomic") || (source.is(0, "start") && !source.is(1, "transaction"))) {
            unknown("it is a compound statement");
        }
        found.effects.add(Effect.BEGIN);
        commitsOutsidePostgresql();
    }

    private void end(Source source, Effect effect) {
        found.effects.add(effect);
        if (source.has("chain") && !source.has("no")) {
            found.effects.add(Effect.BEGIN);
        } else {
            found.endsTransaction = effect != Effect.SAVEPOINT;
        }
        if (source.has("prepared")) {
            found.anything("it ends a prepared transaction");
        }
    }

    private void set(Source source) {
        if (source.is(1, "statement")) {
            unknown("it wraps another statement");
        }
        for (Token token : source.tokens()) {
            switch (token.isName() ? token.text() : "") {
                case "search_path", "schema", "schema_search_path", "role", "authorization" ->
                    found.effects.add(Effect.SCHEMA);
                case "autocommit" -> {
                    found.effects.addAll(List.of(Effect.BEGIN, Effect.COMMIT));
                    found.setsAutoCommit = true;
                }
                default -> {}
            }
        }
        // In H2, most settings commit.
        if (dialect == Dialect.H2 ? !source.is(1, "@") : source.has("password", "role")) {
            commitsOutsidePostgresql();
        }
        checkHarmless(source, "it sets a variable from a write");
    }

    private void commitsOutsidePostgresql() {
        if (dialect != Dialect.POSTGRESQL) {
            found.effects.add(Effect.COMMIT);
        }
    }

    private void unknown(String reason) {
        found.effects.addAll(List.of(Effect.READ, Effect.COMMIT, Effect.SCHEMA));
        found.anything(reason);
    }
}
