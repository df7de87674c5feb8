package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NextValExpression;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.UserVariable;
import net.sf.jsqlparser.expression.operators.relational.FullTextSearch;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.delete.ParenthesedDelete;
import net.sf.jsqlparser.statement.insert.ParenthesedInsert;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.TableFunction;
import net.sf.jsqlparser.statement.select.WithItem;
import net.sf.jsqlparser.statement.update.ParenthesedUpdate;
import org.jspecify.annotations.Nullable;

/** Walks one statement, and finds every table that it reads and every function that it calls. */
final class QueryAnalyzer {
    private static final int MAX_VIEW_DEPTH = 16;

    private final Findings found;
    private final TemporaryTables temporary;
    private final Source source;
    private final @Nullable String schema;
    private final int viewDepth;
    private final Bounds bounds;
    private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<String> commonTables = new HashSet<>();
    private final List<Scope.Relation> relations = new ArrayList<>();

    QueryAnalyzer(Findings found, TemporaryTables temporary, Source source, @Nullable String schema, int viewDepth) {
        this.found = found;
        this.temporary = temporary;
        this.source = source;
        this.schema = schema;
        this.viewDepth = viewDepth;
        this.bounds = new Bounds(source);
    }

    /** Returns false if the statement does not parse. */
    boolean analyze() {
        Statement statement = source.parse();
        if (statement == null) {
            return false;
        }
        TokenAnalyzer tokens = new TokenAnalyzer(found, source);
        tokens.findVaryingWords();
        tokens.findCalls(true);
        if (!(statement instanceof Select) && !WriteAnalyzer.handles(statement)) {
            return false;
        }
        visit(statement, new Scope(source, null));
        for (Scope.Relation relation : relations) {
            TableInfo table = Objects.requireNonNull(relation.table);
            found.reads.add(new Plan.Read(table, bounds.onIndexedColumns(relation, table)));
        }
        return true;
    }

    void visit(Object node, Scope scope) {
        if (!visited.add(node)) {
            return;
        }
        if (node instanceof Select select) {
            with(select.getWithItemsList(), scope);
        }
        Scope inner = scope;
        if (node instanceof PlainSelect select) {
            inner = new Scope(source, scope);
            from(select.getFromItem(), select.getJoins(), where(select.getWhere(), inner), inner);
            skip(select.getForUpdateTable());
        } else if (node instanceof ParenthesedInsert
                || node instanceof ParenthesedUpdate
                || node instanceof ParenthesedDelete) {
            found.effects.add(Effect.WRITE);
        } else if (WriteAnalyzer.handles(node)) {
            inner = new Scope(source, scope);
            new WriteAnalyzer(this, found, source, bounds, inner).analyze(node);
        } else if (node instanceof Column column) {
            skip(column.getTable());
        } else if (node instanceof AllTableColumns columns) {
            skip(columns.getTable());
        } else if (node instanceof Table table) {
            relation(table, new Scope(source, null));
        } else if (node instanceof Function call && !(node instanceof TableFunction)) {
            found.call(call.getMultipartName().stream().map(source::name).collect(Collectors.joining(".")));
        } else if (node instanceof AnalyticExpression call) {
            found.call(Arrays.stream(call.getName().split("[. ]"))
                    .map(source::name)
                    .collect(Collectors.joining(".")));
        } else if (node instanceof UserVariable
                || node instanceof NextValExpression
                || node instanceof TimeKeyExpression) {
            found.untracked("it reads the state of the session");
        } else if (node instanceof FullTextSearch) {
            // Relevance depends on every row of the table.
            scope.relations.forEach(relation -> whole(relation.table));
        }
        for (Object child : Children.of(node)) {
            visit(child, inner);
        }
    }

    void with(@Nullable List<WithItem<?>> items, Scope scope) {
        if (items != null) {
            items.forEach(item -> commonTables.add(source.name(item.getAliasName())));
            // Names from further out stay unresolved, since a use of the item may be under other conditions.
            Scope opaque = new Scope(source, null);
            if (scope.outer != null || !scope.relations.isEmpty()) {
                opaque.relations.add(new Scope.Relation("", null));
            }
            items.forEach(item -> visit(item, opaque));
        }
    }

    static List<Scope.Condition> where(@Nullable Expression where, Scope scope) {
        return where == null ? List.of() : List.of(new Scope.Condition(where, scope, true));
    }

    /** Adds a FROM clause to a scope. An inner join's ON bounds every item, and a left join's only its own. */
    void from(
            @Nullable FromItem first, @Nullable List<Join> joinsOrNull, List<Scope.Condition> inherited, Scope scope) {
        List<Join> joins = joinsOrNull == null ? List.of() : joinsOrNull;
        boolean leftDeep = joins.stream().allMatch(QueryAnalyzer::isInnerOrLeft);
        List<Scope.Condition> shared = new ArrayList<>(inherited);
        joins.stream().filter(join -> leftDeep && !join.isLeft()).forEach(join -> shared.addAll(on(join, scope)));
        if (first != null) {
            item(first, shared, scope);
        }
        for (Join join : joins) {
            List<Scope.Condition> own = new ArrayList<>(shared);
            if (leftDeep && join.isLeft()) {
                own.addAll(on(join, scope));
            }
            item(join.getFromItem(), own, scope);
        }
    }

    /** A left join whose ON comes later, like two in a row, means nested joins without parentheses. */
    private static boolean isInnerOrLeft(Join join) {
        boolean open = join.isLeft()
                && join.getOnExpressions().isEmpty()
                && join.getUsingColumns().isEmpty();
        return !open
                && !join.isRight()
                && !join.isFull()
                && !join.isApply()
                && (join.isLeft() || !join.isOuter())
                && join.getOnExpressions().size() <= 1;
    }

    private static List<Scope.Condition> on(Join join, Scope scope) {
        return join.getOnExpressions().stream()
                .map(on -> new Scope.Condition(on, scope, false))
                .toList();
    }

    private void item(FromItem item, List<Scope.Condition> conditions, Scope scope) {
        if (item instanceof Table table) {
            relation(table, scope).conditions.addAll(conditions);
        } else if (item instanceof ParenthesedFromItem nested && nested.getAlias() == null) {
            from(nested.getFromItem(), nested.getJoins(), conditions, scope);
        } else {
            // Conditions do not reach into a derived table, which may group, limit or rename.
            Scope inner = new Scope(source, null);
            inner.relations.add(new Scope.Relation("", null));
            if (item instanceof ParenthesedFromItem nested) {
                from(nested.getFromItem(), nested.getJoins(), List.of(), inner);
            }
            visit(item, inner);
            scope.relations.add(new Scope.Relation(
                    item.getAlias() == null ? "" : source.name(item.getAlias().getName()), null));
        }
    }

    private Scope.Relation relation(Table name, Scope scope) {
        skip(name);
        String bare = source.name(name.getName());
        TableInfo table = find(name);
        boolean common = name.getSchemaName() == null && commonTables.contains(bare);
        if (table == null
                && !(common && found.catalog.named(bare).isEmpty() && !bare.startsWith("pg_"))
                && !bare.equals("dual")) {
            found.untracked(bare + " is not a table that the catalog lists");
        }
        if (temporary.mayHide(bare)) {
            found.untracked(bare + " may be a temporary table");
        }
        Alias alias = name.getAlias();
        // A common table's name may be out of scope here, so a real table of that name counts too.
        boolean plain = table != null
                && table.viewDefinition == null
                && !common
                && (alias == null || alias.getAliasColumns() == null);
        Scope.Relation relation =
                new Scope.Relation(alias == null ? bare : source.name(alias.getName()), plain ? table : null);
        scope.relations.add(relation);
        if (table != null && table.refusal != null) {
            found.untracked(table.name() + " " + table.refusal);
        }
        if (plain) {
            relations.add(relation);
        } else if (table != null) {
            whole(table);
            expandView(table);
        }
        return relation;
    }

    @Nullable
    TableInfo find(Table name) {
        String bare = source.name(name.getName());
        if (name.getSchemaName() != null) {
            return found.catalog.table(Catalog.key(source.name(name.getSchemaName()), bare));
        }
        found.needsSchema |= schema == null && found.catalog.named(bare).size() > 1;
        return found.catalog.find(schema, bare);
    }

    private void whole(@Nullable TableInfo table) {
        if (table != null && table.viewDefinition == null) {
            found.reads.add(new Plan.Read(table, null));
        }
    }

    void expandView(TableInfo view) {
        String definition = view.viewDefinition;
        if (definition == null) {
            return;
        }
        if (viewDepth >= MAX_VIEW_DEPTH) {
            throw new NotUnderstoodException("its views are nested too deeply");
        }
        List<List<Token>> statements = Lexer.statements(definition, source.dialect());
        Source body = statements.size() == 1 ? new Source(statements.get(0), source.dialect()) : null;
        if (body != null
                && new QueryAnalyzer(found, temporary, body, found.catalog.schemaOfViews(), viewDepth + 1).analyze()) {
            return;
        }
        found.untracked("the definition of " + view.name()
                + (body == null ? " is hidden without the SHOW VIEW privilege" : " does not parse"));
        found.catalog.functions().forEach((function, volatility) -> {
            if (volatility == Functions.Volatility.WRITES
                    && (body == null
                            || body.tokens().stream()
                                    .anyMatch(token -> token.text().equals(function)))) {
                found.call(function);
            }
        });
        for (Token token : body == null ? List.<Token>of() : body.tokens()) {
            found.catalog.named(token.text()).stream()
                    .filter(other -> token.isName() && !other.equals(view))
                    .forEach(new QueryAnalyzer(found, temporary, source, schema, viewDepth + 1)::expandView);
        }
    }

    void skip(@Nullable Object node) {
        if (node != null) {
            visited.add(node);
        }
    }
}
