package dev.seawall.cdc;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a statement that a binlog holds as text may have done to rows. It goes by the first words and by a list of what is
 * harmless, so that syntax which it does not know costs a clear and never a stale entry.
 *
 * @param tables those that it may have changed, among other words that could be names
 */
record LoggedStatement(Kind kind, Set<TableName> tables) {
    enum Kind {
        /** It changes no row and no table, as a commit or a grant. */
        HARMLESS,
        /** It changes the catalog, and no row or column, as a new index or view. */
        CATALOG,
        /** It removes or exchanges rows of the tables. */
        ROWS,
        /** It changes the tables' columns or names, or replaces them. */
        DEFINITION,
        /** It removes the tables' schemas. */
        SCHEMA,
        /** It may write any table of the server, through a trigger, a view or a function. */
        ANY
    }

    // The text inside /*! ... */ is executed. Quantifiers are possessive, so that long literals need no stack.
    private static final Pattern TOKEN = Pattern.compile(
            "(?<skipped>/\\*M?!\\d*|/\\*.*?\\*/|(?:--\\s|#)[^\\n]*+)"
                    + "|'(?:[^'\\\\]++|\\\\.|'')*+'"
                    + "|(?<quoted>`(?:[^`]++|``)*+`|\"(?:[^\"]++|\"\")*+\")"
                    + "|(?<word>[\\w$\\x{80}-\\x{10ffff}]++)|[(),.]",
            Pattern.DOTALL);
    private static final Pattern HARMLESS =
            Pattern.compile("|(BEGIN|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|XA|GRANT|REVOKE|SET|FLUSH|ANALYZE|OPTIMIZE)\\b.*"
                    + "|(CREATE( OR REPLACE)?|DROP) TEMPORARY .*|(CREATE|ALTER|DROP|RENAME) (USER|ROLE) .*");
    private static final Pattern HARMLESS_CLAUSE =
            Pattern.compile("(ADD|DROP) (INDEX|KEY|PRIMARY KEY|FOREIGN KEY|CONSTRAINT|CHECK)\\b.*"
                    + "|ADD (UNIQUE|FULLTEXT|SPATIAL|PARTITION)\\b.*"
                    + "|(RENAME|ALTER) (INDEX|KEY) .*|(ENABLE|DISABLE) KEYS"
                    + "|ALTER (COLUMN )?\\S+ (SET|DROP) DEFAULT\\b.*"
                    + "|(ANALYZE|OPTIMIZE|REBUILD|CHECK|COALESCE|REORGANIZE) PARTITION .*"
                    + "|PARTITION BY .*|REMOVE PARTITIONING"
                    + "|(((COMMENT|AUTO_INCREMENT|ALGORITHM|LOCK|ROW_FORMAT|KEY_BLOCK_SIZE|STATS_\\w+) \\S+"
                    + "|ENGINE INNODB|FORCE)( |$))+");
    private static final Pattern PARTITION_CLAUSE = Pattern.compile("(TRUNCATE|DROP|EXCHANGE) PARTITION .*");
    private static final Set<String> BEFORE_A_TABLE = Set.of("TABLE", "RENAME", "TO", "AS");
    private static final Set<String> BEFORE_THE_SUBJECT =
            Set.of("CREATE", "OR", "REPLACE", "ALTER", "ONLINE", "IGNORE", "TABLE", "IF", "EXISTS");
    private static final int HEAD = 5;

    /**
     * A keyword, a name, a literal or a sign.
     *
     * @param keyword in upper case; a question mark for what is quoted or qualified
     * @param name what it would mean as a table
     */
    private record Token(String keyword, TableName name) {}

    /** Reads a statement that was sent while {@code schema} was the session's default, which can be empty. */
    static LoggedStatement of(String schema, String sql) {
        List<Token> tokens = tokens(schema, sql);
        if (head(tokens).startsWith("SET STATEMENT ")) {
            tokens = tokens.subList(keywords(tokens).indexOf("FOR") + 1, tokens.size());
        }
        String head = head(tokens);
        if (HARMLESS.matcher(head).matches()) {
            return new LoggedStatement(Kind.HARMLESS, Set.of());
        }
        if (head.matches("ALTER( ONLINE| IGNORE)* TABLE\\b.*")) {
            return alteration(tokens);
        }
        if (head.startsWith("CREATE OR REPLACE TABLE")) {
            int subject = subject(tokens);
            return new LoggedStatement(Kind.DEFINITION, names(tokens.subList(subject, subject + 1)));
        }
        if (head.matches("(DROP|RENAME|REPAIR) TABLES?\\b.*")) {
            return new LoggedStatement(Kind.DEFINITION, names(tokens));
        }
        if (head.startsWith("TRUNCATE")) {
            return new LoggedStatement(Kind.ROWS, names(tokens));
        }
        if (head.matches("(DROP|CREATE OR REPLACE) (DATABASE|SCHEMA) .*")) {
            Set<TableName> schemas = new HashSet<>();
            tokens.forEach(token -> schemas.add(new TableName(token.name().table(), "")));
            return new LoggedStatement(Kind.SCHEMA, schemas);
        }
        if (writesSystemTable(tokens)) {
            return new LoggedStatement(Kind.HARMLESS, Set.of());
        }
        return head.matches("(CREATE|ALTER|DROP) .*")
                ? new LoggedStatement(Kind.CATALOG, Set.of())
                : new LoggedStatement(Kind.ANY, names(tokens));
    }

    /** Amazon RDS logs its heartbeat in this way every few minutes. The server's own tables have no triggers. */
    private static boolean writesSystemTable(List<Token> tokens) {
        return head(tokens).matches("(INSERT INTO|DELETE FROM) .*")
                && tokens.get(2).name().schema().equals("mysql")
                && !keywords(tokens).contains("SELECT")
                && !keywords(tokens).contains("USING");
    }

    private static LoggedStatement alteration(List<Token> tokens) {
        int subject = subject(tokens);
        // IGNORE deletes the rows that a new unique key or partitioning has no room for.
        boolean ignores = keywords(tokens.subList(0, subject)).contains("IGNORE");
        List<String> harmful = clauses(tokens.subList(subject + 1, tokens.size())).stream()
                .filter(clause -> ignores || !HARMLESS_CLAUSE.matcher(clause).matches())
                .toList();
        if (harmful.isEmpty()) {
            return new LoggedStatement(Kind.CATALOG, Set.of());
        }
        Set<TableName> tables = new HashSet<>(Set.of(tokens.get(subject).name()));
        for (int i = subject + 1; i < tokens.size(); i++) {
            if (BEFORE_A_TABLE.contains(tokens.get(i - 1).keyword())) {
                tables.add(tokens.get(i).name());
            }
        }
        boolean keepsColumns = harmful.stream().allMatch(PARTITION_CLAUSE.asMatchPredicate());
        return new LoggedStatement(keepsColumns ? Kind.ROWS : Kind.DEFINITION, tables);
    }

    private static int subject(List<Token> tokens) {
        int at = 0;
        while (at < tokens.size() - 1
                && BEFORE_THE_SUBJECT.contains(tokens.get(at).keyword())) {
            // ONLINE is not reserved, so a table can have that name.
            if (tokens.get(at).keyword().equals("ONLINE") && at > 1) {
                break;
            }
            at++;
        }
        return at;
    }

    /** Splits at commas, and leaves out what is in parentheses. */
    private static List<String> clauses(List<Token> tokens) {
        StringBuilder outer = new StringBuilder();
        int depth = 0;
        for (String keyword : keywords(tokens)) {
            if (keyword.equals("(")) {
                depth++;
            } else if (keyword.equals(")")) {
                depth--;
            } else if (depth <= 0) {
                outer.append(keyword).append(' ');
            }
        }
        return Pattern.compile(",").splitAsStream(outer).map(String::strip).toList();
    }

    private static List<Token> tokens(String schema, String sql) {
        List<Token> tokens = new ArrayList<>();
        Matcher token = TOKEN.matcher(sql);
        while (token.find()) {
            if (token.group("skipped") != null) {
                continue;
            }
            String text = token.group();
            String keyword = text.startsWith("'") ? "?" : text.toUpperCase(Locale.ROOT);
            String name = token.group("word") == null ? "" : text;
            if (token.group("quoted") != null) {
                String quote = text.substring(0, 1);
                keyword = "?";
                name = text.substring(1, text.length() - 1).replace(quote + quote, quote);
            }
            int last = tokens.size() - 1;
            if (last > 0 && tokens.get(last).keyword().equals(".")) {
                tokens.remove(last);
                TableName left = tokens.get(last - 1).name();
                // In schema.table.column, the table has been named before.
                tokens.set(last - 1, new Token("?", new TableName(left.table(), name)));
            } else {
                tokens.add(new Token(keyword, new TableName(schema, name)));
            }
        }
        return tokens;
    }

    private static String head(List<Token> tokens) {
        return String.join(" ", keywords(tokens.subList(0, Math.min(HEAD, tokens.size()))));
    }

    private static List<String> keywords(List<Token> tokens) {
        return tokens.stream().map(Token::keyword).toList();
    }

    private static Set<TableName> names(List<Token> tokens) {
        Set<TableName> names = new HashSet<>();
        tokens.forEach(token -> names.add(token.name()));
        return names;
    }
}
