package dev.seawall.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;

/** A writer in a JVM of its own. It renames products 1 to 4 and inserts 5, and stops just after the commits. */
final class DoomedWriter {
    private DoomedWriter() {}

    /** Runs one, and kills it where it stops. */
    static void commitAndDie(String redis, String namespace, String jdbcUrl) throws IOException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        DoomedWriter.class.getName(),
                        redis,
                        namespace,
                        jdbcUrl)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            String said = process.inputReader(UTF_8).readLine();
            if (!"committed".equals(said)) {
                throw new IllegalStateException("The writer said: " + said);
            }
        } finally {
            process.destroyForcibly().onExit().join();
        }
    }

    public static void main(String[] args) {
        PrintStream out = System.out;
        System.setOut(System.err);
        try {
            write(new Shop(Shop.pool(args[2], 3), Shop.node(args[0], args[1]), outbox -> outbox), out);
        } catch (Exception e) {
            out.println(e);
        }
    }

    private static void write(Shop shop, PrintStream out) throws Exception {
        SeawallCache<Long, String> products = shop.cache("products").build();
        SeawallCache<Long, String> lists = shop.cache("lists").build();
        try (WriteScope outsideTransactions = shop.seawall.beginWrite()) {
            outsideTransactions.add(products, 1L);
            shop.rename(1, "new");
            shop.transactions.run(connection -> {
                products.write(2L, () -> shop.rename(2, "new"));
                shop.rename(3, "new");
                shop.seawall.invalidateTag("of:3");
                shop.rename(4, "new");
                lists.clear();
                products.write(5L, () -> Shop.update(connection, "INSERT INTO product VALUES (5, 'new')"));
                stopAfterCommit(connection, out);
            });
        }
    }

    private static void stopAfterCommit(Connection connection, PrintStream out) throws SQLException {
        connection.commit();
        out.println("committed");
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
