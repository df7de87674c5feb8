package dev.seawall.sql;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.seawall.sql.internal.Database;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary.Failure;
import org.slf4j.LoggerFactory;

/**
 * Runs the tests with one rule removed at a time, for the script {@code rules}. The differential test has the first try, and the
 * case tests get what it misses. Each removal has a class loader of its own, and all share the database servers.
 */
final class RuleRemovals {
    private static final Path WORK = Path.of("target", "rules");
    private static final Pattern STALE = Pattern.compile("STALE: .*?(seed \\d+, transaction \\d+)", Pattern.DOTALL);
    private static final List<String> CASE_TESTS =
            List.of("internal.SqlTrackerTest", "internal.StaleAnswersTest", "CommitsTest");

    private record Rule(String name, String database, String file, Optional<String> test, List<String> patch) {}

    private RuleRemovals() {}

    public static void main(String[] names) throws Exception {
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.OFF);
        System.getProperties().putIfAbsent("seawall.sql.statements", "20000");
        List<Rule> rules = rules().stream()
                .filter(rule -> names.length == 0 || List.of(names).contains(rule.name()))
                .toList();
        if (rules.size() < names.length) {
            throw new IllegalArgumentException("One of these is no rule: " + List.of(names));
        }
        for (Rule rule : rules) {
            compileWithout(rule);
        }
        boolean allCaught = true;
        for (Rule rule : rules) {
            String outcome = outcomeOf(rule);
            System.out.printf("%-17s %s%n", rule.name(), outcome);
            allCaught &= outcome.startsWith("caught");
        }
        System.exit(allCaught ? 0 : 1);
    }

    private static List<Rule> rules() throws IOException {
        List<Rule> rules = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of("src/test/resources/rules.txt"))) {
            if (line.startsWith("-") || line.startsWith("+")) {
                rules.get(rules.size() - 1).patch().add(line.substring(1).strip());
            } else if (!line.isBlank() && !line.startsWith("#")) {
                List<String> words = List.of(line.split(" "));
                rules.add(new Rule(
                        words.get(0),
                        words.get(1),
                        words.get(2),
                        words.stream().skip(3).findFirst(),
                        new ArrayList<>()));
            }
        }
        return rules;
    }

    private static void compileWithout(Rule rule) throws IOException {
        Path source = Path.of("src/main/java/dev/seawall/sql/internal", rule.file() + ".java");
        String text = Files.readString(source);
        for (int i = 0; i < rule.patch().size(); i += 2) {
            String old = rule.patch().get(i);
            if (!text.contains(old) || text.indexOf(old) != text.lastIndexOf(old)) {
                throw new IllegalStateException(rule.name() + ": this must be in " + source + " exactly once: " + old);
            }
            text = text.replace(old, rule.patch().get(i + 1));
        }
        Path folder = Files.createDirectories(WORK.resolve(rule.name()));
        Path patched = Files.writeString(folder.resolve(source.getFileName()), text);
        if (ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", folder.toString(), patched.toString())
                != 0) {
            throw new IllegalStateException(rule.name() + ": its patch no longer compiles");
        }
    }

    private static String outcomeOf(Rule rule) throws ClassNotFoundException {
        System.setProperty("seawall.sql.databases", rule.database());
        ClassLoader loader = new PatchedLoader(WORK.resolve(rule.name()));
        Optional<Failure> differential =
                rule.test().isPresent() ? Optional.empty() : firstFailure(loader, "DifferentialTest");
        if (differential.isPresent()) {
            Matcher stale = STALE.matcher(differential.get().getException().toString());
            return stale.find()
                    ? "caught by the differential test at " + stale.group(1)
                    : "UNCLEAR " + describe(differential.get());
        }
        for (String test : rule.test().map(List::of).orElse(CASE_TESTS)) {
            Optional<Failure> failure = firstFailure(loader, test);
            if (failure.isPresent()) {
                Throwable cause = causeOf(failure.get());
                boolean isVerdict = cause instanceof AssertionError || cause instanceof ConditionTimeoutException;
                return (isVerdict ? "caught by " : "UNCLEAR ") + describe(failure.get());
            }
        }
        return "MISSED";
    }

    private static Optional<Failure> firstFailure(ClassLoader loader, String test) throws ClassNotFoundException {
        String[] parts = test.split("#", 2);
        Class<?> type = loader.loadClass("dev.seawall.sql." + parts[0]);
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(parts.length == 1 ? selectClass(type) : selectMethod(type, parts[1]))
                                .build(),
                        listener);
        return listener.getSummary().getFailures().stream().findFirst();
    }

    private static Throwable causeOf(Failure failure) {
        Throwable thrown = failure.getException();
        return thrown.getCause() instanceof AssertionError inner ? inner : thrown;
    }

    private static String describe(Failure failure) {
        return "%s: %.100s"
                .formatted(
                        failure.getTestIdentifier().getLegacyReportingName(),
                        causeOf(failure).toString().replaceAll("\\s+", " "));
    }

    /** Loads this module's classes again, and prefers those in a folder. */
    private static final class PatchedLoader extends ClassLoader {
        private final Path folder;

        PatchedLoader(Path folder) {
            super(RuleRemovals.class.getClassLoader());
            this.folder = folder;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("dev.seawall.sql.") || name.equals(Database.class.getName())) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(name);
        }

        private Class<?> define(String name) throws ClassNotFoundException {
            String file = name.replace('.', '/') + ".class";
            try (InputStream in = Files.exists(folder.resolve(file))
                    ? Files.newInputStream(folder.resolve(file))
                    : getResourceAsStream(file)) {
                if (in == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
