package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import net.sf.jsqlparser.expression.ArrayConstructor;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.JdbcParameter;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import org.jspecify.annotations.Nullable;

/** Recognizes the expressions whose value is certain: literals, parameters, and casts that cannot change them. */
final class Operands {
    private final Source source;

    Operands(Source source) {
        this.source = source;
    }

    static Expression unwrap(Expression expression) {
        return expression instanceof ParenthesedExpressionList<?> list && list.size() == 1
                ? unwrap(list.get(0))
                : expression;
    }

    @Nullable
    Operand of(Expression wrapped, ColumnInfo column, boolean stored) {
        Expression expression = unwrap(wrapped);
        if (column.type() == ColumnInfo.Type.OTHER) {
            return null;
        } else if (expression instanceof JdbcParameter parameter) {
            return new Operand(Operand.Source.PARAMETER, null, parameter.getIndex() - 1, column, stored);
        } else if (expression instanceof LongValue number) {
            return Operand.literal(number.getBigIntegerValue(), column, stored);
        } else if (expression instanceof SignedExpression signed
                && signed.getSign() == '-'
                && signed.getExpression() instanceof LongValue number) {
            return Operand.literal(number.getBigIntegerValue().negate(), column, stored);
        } else if (expression instanceof StringValue string) {
            String text = source.value(string);
            return text == null ? null : Operand.literal(text, column, stored);
        } else if (expression instanceof NullValue) {
            return Operand.literal(null, column, stored);
        } else if (expression instanceof CastExpression cast && keepsValue(cast, column)) {
            return of(cast.getLeftExpression(), column, stored);
        }
        return null;
    }

    /** Returns the elements of the array in {@code = any(array)}, or null. */
    @Nullable
    List<Operand> ofArray(Expression wrapped, ColumnInfo column) {
        Expression expression = unwrap(wrapped);
        if (expression instanceof JdbcParameter parameter) {
            return List.of(new Operand(Operand.Source.ARRAY_PARAMETER, null, parameter.getIndex() - 1, column, false));
        } else if (expression instanceof CastExpression cast && keepsValue(cast, column)) {
            return ofArray(cast.getLeftExpression(), column);
        }
        return expression instanceof ArrayConstructor array ? ofEach(array.getExpressions(), column) : null;
    }

    @Nullable
    List<Operand> ofEach(List<? extends Expression> expressions, ColumnInfo column) {
        List<Operand> operands = new ArrayList<>();
        for (Expression expression : expressions) {
            Operand operand = of(expression, column, false);
            if (operand == null) {
                return null;
            }
            operands.add(operand);
        }
        return operands;
    }

    private static boolean keepsValue(CastExpression cast, ColumnInfo column) {
        String type = String.valueOf(cast.getColDataType())
                .toLowerCase(Locale.ROOT)
                .replace("[]", "")
                .strip();
        return column.type()
                == switch (type) {
                    case "smallint", "int", "integer", "bigint", "int2", "int4", "int8" -> ColumnInfo.Type.INTEGER;
                    case "uuid" -> ColumnInfo.Type.UUID;
                    case "text", "varchar", "character varying" -> ColumnInfo.Type.TEXT;
                    default -> ColumnInfo.Type.OTHER;
                };
    }
}
