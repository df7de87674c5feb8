package dev.seawall.spring.internal.annotation;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/**
 * Parses and evaluates the SpEL in one method's annotations. SpEL takes an unknown variable for null, so that a misspelt one
 * would name another tag in silence. Here it is refused.
 */
final class Expressions {
    static final String RESULT = "result";
    static final String ELEMENT = "element";

    private static final Set<String> OF_ROOT = Set.of("method", "methodName", "target", "targetClass", "args");

    /** Newer versions of Spring stop at 10,000 operations, which a tag for each of a few thousand ids exceeds. */
    private static final SpelExpressionParser PARSER = new SpelExpressionParser(new SpelParserConfiguration() {
        @SuppressWarnings({"MissingOverride", "UnusedMethod"}) // Older versions lack the method.
        public int getMaximumOperations() {
            return Integer.MAX_VALUE;
        }
    });

    private final AnnotatedMethod method;
    private final Map<String, Integer> parameters;

    /** Holds the accessors, which remember what they have found by reflection. */
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /** The {@code #root} of an expression, as in Spring's annotations. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Root(
            Method method,
            String methodName,
            Object target,
            Class<?> targetClass,
            @Nullable Object[] args) {}

    Expressions(AnnotatedMethod method, BeanFactory beans) {
        this.method = method;
        parameters = method.parameterIndexes();
        shared.setBeanResolver(new BeanFactoryResolver(beans));
    }

    /** @param variables those that it may use besides the parameters */
    Expression parse(Class<? extends Annotation> annotation, String text, Set<String> variables) {
        SpelExpression parsed;
        try {
            parsed = PARSER.parseRaw(text);
        } catch (ParseException | IllegalArgumentException malformed) {
            throw method.misuse(annotation, "has \"" + text + "\", which is no expression: " + malformed.getMessage());
        }
        if (hasBareWord(parsed.getAST())) {
            throw method.misuse(
                    annotation, "has \"" + text + "\". Put a text in single quotes, and # before a parameter.");
        }
        Expression expression = new Expression(parsed);
        for (String name : expression.variables) {
            if (!variables.contains(name)
                    && !parameters.containsKey(name)
                    && !name.equals("root")
                    && !name.equals("this")) {
                throw method.misuse(
                        annotation,
                        "uses #" + name
                                + ", which is not known there. Check the spelling, and compile with -parameters.");
            }
        }
        if (expression.uses(RESULT) && method.returnsNothing()) {
            throw method.misuse(annotation, "uses #result, but the method returns nothing.");
        }
        return expression;
    }

    /** Returns whether it names a property that the root lacks. Within brackets and braces a word may mean something else. */
    private static boolean hasBareWord(SpelNode node) {
        if (node instanceof PropertyOrFieldReference word) {
            return !OF_ROOT.contains(word.getName());
        }
        if (node instanceof CompoundExpression) {
            return hasBareWord(node.getChild(0));
        }
        return !(node instanceof InlineMap)
                && IntStream.range(0, node.getChildCount())
                        .mapToObj(node::getChild)
                        .anyMatch(Expressions::hasBareWord);
    }

    /** Returns null for an attribute that is not set. */
    @Nullable
    Expression parseIfSet(Class<? extends Annotation> annotation, String text, Set<String> variables) {
        return text.isBlank() ? null : parse(annotation, text, variables);
    }

    private static Stream<SpelNode> nodesOf(SpelNode node) {
        return Stream.concat(
                Stream.of(node),
                IntStream.range(0, node.getChildCount())
                        .mapToObj(node::getChild)
                        .flatMap(Expressions::nodesOf));
    }

    final class Expression {
        private final SpelExpression parsed;
        private final Set<String> variables;
        private final boolean readsContext;

        private Expression(SpelExpression parsed) {
            this.parsed = parsed;
            variables = nodesOf(parsed.getAST())
                    .filter(VariableReference.class::isInstance)
                    .map(node -> node.toStringAST().substring(1))
                    .collect(Collectors.toSet());
            readsContext = nodesOf(parsed.getAST())
                    .anyMatch(node -> node instanceof BeanReference
                            || node instanceof TypeReference
                            || node.toStringAST().equals("target"));
        }

        boolean uses(String variable) {
            return variables.contains(variable);
        }

        /** Returns whether it calls a bean or a class, which may read a thread-local. */
        boolean readsContext() {
            return readsContext;
        }

        @Nullable
        Object evaluate(Bindings bindings) {
            return parsed.getValue(contextOf(bindings));
        }

        /** Gives null where there is no such row, and the expression needs one. */
        @Nullable
        Object evaluateUnlessAbsent(Bindings bindings) {
            try {
                return evaluate(bindings);
            } catch (SpelEvaluationException failure) {
                if (bindings.result() == null && uses(RESULT)) {
                    return null;
                }
                throw failure;
            }
        }

        private StandardEvaluationContext contextOf(Bindings bindings) {
            Root root = new Root(
                    method.method(),
                    method.method().getName(),
                    bindings.target(),
                    method.targetClass(),
                    bindings.arguments());
            StandardEvaluationContext context = new StandardEvaluationContext(root) {
                @Override
                public @Nullable Object lookupVariable(String name) {
                    Integer index = parameters.get(name);
                    if (name.equals(ELEMENT) && (index == null || bindings.element() != null)) {
                        return bindings.element();
                    }
                    return index == null || name.equals(RESULT) ? bindings.result() : bindings.arguments()[index];
                }
            };
            shared.applyDelegatesTo(context);
            return context;
        }
    }
}
