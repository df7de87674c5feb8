package dev.seawall.docs;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * A Java block of the manual. One that opens with {@code import} or {@code package}, or is just classes, is compiled as
 * it stands. One that opens with an annotation is the members of a Spring bean. Any other is the body of a method, and its variables hide the fixtures of the same name.
 */
record Example(String code) {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final Pattern OPENS_A_FILE = Pattern.compile("(\\s|//.*)*+(import|package)\\s");

    private static final String IMPORTS = """
            import dev.seawall.*;
            import java.math.BigDecimal;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;
            import java.util.stream.*;
            """;
    private static final String SPRING_IMPORTS = """
            import dev.seawall.spring.*;
            import org.springframework.cache.*;
            import org.springframework.cache.annotation.*;
            import org.springframework.cache.interceptor.*;
            import org.springframework.context.annotation.*;
            import org.springframework.core.env.*;
            import org.springframework.core.task.*;
            import org.springframework.data.redis.cache.*;
            import org.springframework.data.redis.connection.*;
            import org.springframework.transaction.annotation.*;
            """;
    private static final String PRODUCT = "record Product(long id, String name, BigDecimal price) {}";
    private static final String FIXTURES = """
            interface FixtureRepository {
                Product find(long id);
                Map<Long, Product> findAll(Set<Long> ids);
                void update(Product product);
                long insert(Product product);
                CompletableFuture<Void> updateAsync(Product product);
            }
            Seawall seawall;
            SeawallCache<Long, Product> products;
            Product changed;
            List<Long> ids;
            FixtureRepository repository, primary, replica;
            """;
    private static final String METHOD = "void example() throws Exception { ";

    /** Its line counts from 1 within the block. */
    record Problem(long line, String message) {}

    List<Problem> compileTo(Path classes) {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        String classPath = System.getProperty("java.class.path") + File.pathSeparator + classes;
        javac(source(), diagnostics, "-parameters", "-cp", classPath, "-d", classes.toString())
                .call();
        return errorsIn(diagnostics)
                .map(error -> new Problem(lineInBlock(error.getLineNumber()), error.getMessage(Locale.ROOT)))
                .toList();
    }

    private String source() {
        if (code.startsWith("@")) {
            return (IMPORTS + SPRING_IMPORTS + "class Example { " + PRODUCT + FIXTURES).replace('\n', ' ') + code + "}";
        }
        return isWholeFile() ? code : wrapped();
    }

    private boolean isWholeFile() {
        if (OPENS_A_FILE.matcher(code).lookingAt()) {
            return true;
        }
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        CompilationUnitTree unit = parse(javac(code, diagnostics));
        return errorsIn(diagnostics).findAny().isEmpty()
                && unit.getTypeDecls().stream().anyMatch(type -> type.getKind() == Tree.Kind.CLASS);
    }

    /**
     * Types become members, so that the fixtures use the block's own Product if it has one. The source holds the block
     * twice, first with only those types and then without them, and nothing before or between adds a line.
     */
    private String wrapped() {
        StringBuilder types = new StringBuilder(blank(code));
        StringBuilder statements = new StringBuilder(code);
        String product = PRODUCT;

        String opening = "class Example { " + METHOD;
        JavacTask task = javac(opening + code + "}}", new DiagnosticCollector<>());
        CompilationUnitTree unit = parse(task);
        SourcePositions positions = Trees.instance(task).getSourcePositions();
        MethodTree method = (MethodTree)
                ((ClassTree) unit.getTypeDecls().get(0)).getMembers().get(0);
        for (Tree statement : method.getBody().getStatements()) {
            if (statement instanceof ClassTree type && (isProduct(type) || type.getKind() != Tree.Kind.CLASS)) {
                int start = (int) positions.getStartPosition(unit, type) - opening.length();
                int end = Math.min(code.length(), (int) positions.getEndPosition(unit, type) - opening.length());
                types.replace(start, end, code.substring(start, end));
                statements.replace(start, end, blank(code.substring(start, end)));
                product = isProduct(type) ? "" : product;
            }
        }
        return (IMPORTS + "class Example { " + product + FIXTURES).replace('\n', ' ') + types + METHOD + statements
                + "}}";
    }

    private long lineInBlock(long sourceLine) {
        long lines = code.lines().count();
        return Math.max(1, sourceLine <= lines ? sourceLine : Math.min(sourceLine - lines, lines));
    }

    private static boolean isProduct(ClassTree type) {
        return type.getSimpleName().contentEquals("Product");
    }

    private static String blank(String text) {
        return text.chars().mapToObj(c -> c == '\n' ? "\n" : " ").collect(Collectors.joining());
    }

    private static Stream<Diagnostic<? extends JavaFileObject>> errorsIn(
            DiagnosticCollector<JavaFileObject> diagnostics) {
        return diagnostics.getDiagnostics().stream().filter(found -> found.getKind() == Diagnostic.Kind.ERROR);
    }

    private static CompilationUnitTree parse(JavacTask task) {
        try {
            return task.parse().iterator().next();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JavacTask javac(
            String source, DiagnosticCollector<JavaFileObject> diagnostics, String... moreOptions) {
        List<String> options = new ArrayList<>(List.of("--release", "17", "-proc:none"));
        options.addAll(List.of(moreOptions));
        JavaFileObject file =
                new SimpleJavaFileObject(URI.create("string:///Example.java"), JavaFileObject.Kind.SOURCE) {
                    @Override
                    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                        return source;
                    }

                    /** A public class may have any name. */
                    @Override
                    public boolean isNameCompatible(String simpleName, Kind kind) {
                        return !simpleName.endsWith("-info");
                    }
                };
        return (JavacTask) JAVAC.getTask(null, null, diagnostics, options, null, List.of(file));
    }
}
