package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.InExpression;

/**
 * Splits a condition at its own ORs and ANDs. The parser lets IN swallow the rest of the condition, so the tree's
 * grouping is not trusted: its parts are put back in a row and grouped again.
 */
final class Disjunction {
    private static final Pattern NESTING = Pattern.compile("[()]|\\b(CASE|END|OR|XOR)\\b");

    private final List<List<Expression>> alternatives = new ArrayList<>(List.of(new ArrayList<>()));
    private boolean certain = true;

    private Disjunction() {}

    /** Returns the alternatives, each as the parts that must all hold. A part that is not understood is left out. */
    static List<List<Expression>> of(Expression condition) {
        Disjunction split = new Disjunction();
        split.add(condition, part -> part);
        return split.certain ? split.alternatives : List.of(List.of());
    }

    /** The wrapper applies to the first part alone. */
    private void add(Expression expression, java.util.function.UnaryOperator<Expression> wrapper) {
        if (expression instanceof AndExpression and) {
            add(and.getLeftExpression(), wrapper);
            add(and.getRightExpression(), part -> part);
        } else if (expression instanceof OrExpression or) {
            add(or.getLeftExpression(), wrapper);
            alternatives.add(new ArrayList<>());
            add(or.getRightExpression(), part -> part);
        } else if (expression instanceof NotExpression not) {
            add(not.getExpression(), part -> wrapper.apply(new NotExpression(part)));
        } else if (expression instanceof InExpression in) {
            add(
                    in.getRightExpression(),
                    list -> wrapper.apply(new InExpression(in.getLeftExpression(), list).withNot(in.isNot())));
        } else {
            certain &= !hidesOr(expression);
            alternatives.get(alternatives.size() - 1).add(wrapper.apply(expression));
        }
    }

    private static boolean hidesOr(Expression expression) {
        int depth = 0;
        Matcher token = NESTING.matcher(expression.toString());
        while (token.find()) {
            switch (token.group()) {
                case "(", "CASE" -> depth++;
                case ")", "END" -> depth--;
                default -> {
                    if (depth <= 0) {
                        return true;
                    }
                }
            }
        }
        return false;
    }
}
