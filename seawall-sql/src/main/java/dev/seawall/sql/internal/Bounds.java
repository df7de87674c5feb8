package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import org.jspecify.annotations.Nullable;

/** Finds terms of which every row that matters matches one. Null means that there are none. */
final class Bounds {
    private static final int MAX_JOINS_FOLLOWED = 6;
    private static final int MAX_STEPS = 200_000;

    private record Goal(Scope.Relation relation, Predicate<ColumnInfo> columns) {}

    private final Source source;
    private final Operands operands;
    private final boolean trusted;
    private final IdentityHashMap<Expression, List<List<Expression>>> splits = new IdentityHashMap<>();
    private final Set<Scope.Resolved> following = new HashSet<>();
    private int steps;

    Bounds(Source source) {
        this.source = source;
        this.operands = new Operands(source);
        this.trusted = source.hasCertainPrecedence();
    }

    /** For a read: the most selective terms on indexed columns. Each column that readers use costs writers a tag. */
    @Nullable
    List<Term> onIndexedColumns(Scope.Relation relation, TableInfo table) {
        return of(new Goal(relation, column -> table.selectivity.containsKey(column.id())));
    }

    /** The values that one column can have. */
    @Nullable
    List<Operand> valuesOf(Scope.Resolved column) {
        if (following.size() >= MAX_JOINS_FOLLOWED || !following.add(column)) {
            return null;
        }
        List<Term> terms = of(new Goal(column.relation(), column.column()::equals));
        following.remove(column);
        return terms == null ? null : terms.stream().map(Term::operand).toList();
    }

    private @Nullable List<Term> of(Goal goal) {
        List<Term> best = null;
        for (Scope.Condition condition : goal.relation().conditions) {
            best = better(goal, best, of(goal, condition, condition.expression()));
        }
        return trusted ? best : null;
    }

    private @Nullable List<Term> of(Goal goal, Scope.Condition condition, Expression expression) {
        List<Term> union = new ArrayList<>();
        for (List<Expression> alternative : splits.computeIfAbsent(expression, Disjunction::of)) {
            List<Term> best = null;
            for (Expression part : alternative) {
                best = better(goal, best, ofPart(goal, condition, part));
            }
            if (best == null) {
                return null;
            }
            union.addAll(best);
        }
        return union;
    }

    private @Nullable List<Term> ofPart(Goal goal, Scope.Condition condition, Expression part) {
        if (++steps > MAX_STEPS) {
            return null;
        }
        if (part instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
            return of(goal, condition, list.get(0));
        }
        if (part instanceof EqualsTo equals && equals.getOldOracleJoinSyntax() == 0) {
            return better(
                    goal,
                    equal(goal, condition, equals.getLeftExpression(), equals.getRightExpression()),
                    equal(goal, condition, equals.getRightExpression(), equals.getLeftExpression()));
        }
        if (part instanceof InExpression in
                && !in.isNot()
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> list
                && !list.isEmpty()) {
            List<Term> union = new ArrayList<>();
            for (Expression element : list) {
                List<Term> terms = equal(goal, condition, in.getLeftExpression(), element);
                if (terms == null) {
                    return null;
                }
                union.addAll(terms);
            }
            return union;
        }
        return null;
    }

    private @Nullable List<Term> equal(
            Goal goal, Scope.Condition condition, Expression wrappedLeft, Expression wrappedRight) {
        Expression left = Operands.unwrap(wrappedLeft);
        Expression right = Operands.unwrap(wrappedRight);
        if (left instanceof ParenthesedExpressionList<?> names
                && right instanceof ParenthesedExpressionList<?> values
                && names.size() == values.size()) {
            List<Term> best = null;
            for (int i = 0; i < names.size(); i++) {
                best = better(goal, best, equal(goal, condition, names.get(i), values.get(i)));
            }
            return best;
        }
        Scope.Resolved own = resolve(condition, left);
        if (own == null
                || !own.relation().equals(goal.relation())
                || own.column().type() == ColumnInfo.Type.OTHER
                || !goal.columns().test(own.column())) {
            return null;
        }
        List<Operand> values = values(condition, own.column(), right);
        steps += values == null ? 0 : values.size();
        return values == null || steps > MAX_STEPS
                ? null
                : values.stream().map(value -> new Term(own.column(), value)).toList();
    }

    private @Nullable List<Operand> values(Scope.Condition condition, ColumnInfo column, Expression expression) {
        Scope.Resolved other = resolve(condition, expression);
        if (other != null) {
            return column.comparesLike(other.column()) ? valuesOf(other) : null;
        }
        if (expression instanceof Function call
                && call.getName().equalsIgnoreCase("any")
                && call.getParameters() != null
                && call.getParameters().size() == 1) {
            return operands.ofArray(call.getParameters().get(0), column);
        }
        return operands.ofEach(List.of(expression), column);
    }

    private Scope.@Nullable Resolved resolve(Scope.Condition condition, Expression expression) {
        // Without quotes or a table, a word such as current_date or default is no column.
        return expression instanceof Column name
                        && !Functions.isVaryingWord(source.dialect(), name.getFullyQualifiedName())
                ? condition.scope().resolve(name, condition.seesAll())
                : null;
    }

    private static @Nullable List<Term> better(Goal goal, @Nullable List<Term> a, @Nullable List<Term> b) {
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        int order = Integer.compare(selectivity(goal, a), selectivity(goal, b));
        return order > 0 || (order == 0 && a.size() <= b.size()) ? a : b;
    }

    private static int selectivity(Goal goal, List<Term> terms) {
        TableInfo table = Objects.requireNonNull(goal.relation().table);
        return terms.stream()
                .mapToInt(term -> table.selectivity.getOrDefault(term.column().id(), 0))
                .min()
                .orElse(0);
    }
}
