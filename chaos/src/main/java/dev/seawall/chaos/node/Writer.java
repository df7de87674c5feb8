package dev.seawall.chaos.node;

import dev.seawall.OverloadedException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.WriteScope;
import dev.seawall.chaos.history.Event.Begun;
import dev.seawall.chaos.history.Event.Ended;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.ReadBack;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.history.TestCache;
import dev.seawall.chaos.node.Database.Change;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One thread's writes, in every form that the API has. */
final class Writer {
    private static final List<Style> MIX = List.of(
            Style.WRITE,
            Style.WRITE,
            Style.WRITE,
            Style.WRITE_ASYNC,
            Style.SCOPE,
            Style.PUT,
            Style.TRANSACTION,
            Style.ROLLBACK,
            Style.UNANNOUNCED_ROLLBACK,
            Style.INVALIDATE,
            Style.INVALIDATE);
    private static final List<Style> SQL_MIX = List.of(
            Style.SQL_TRANSACTION,
            Style.SQL_TRANSACTION,
            Style.SQL_AUTO_COMMIT,
            Style.SQL_AUTO_COMMIT,
            Style.SQL_ROLLBACK);
    private static final int WRITES_PER_SQL = 6;
    private static final int WRITES_PER_CLEAR = 40;
    private static final int WRITES_PER_FILTER_CLEAR = 1500;
    private static final int WRITES_PER_TAG = 8;
    private static final Pause NO_PAUSE = new Pause(false, () -> {});

    private final Seawall seawall;
    private final Caches caches;
    private final Database database;
    private final NodeRecorder history;
    private final Random random;
    private final Reader reader;

    /** What a write does just before its commit, or just after. */
    record Pause(boolean afterCommit, Runnable action) {}

    Writer(Seawall seawall, Caches caches, Database database, NodeRecorder history, Random random) {
        this.seawall = seawall;
        this.caches = caches;
        this.database = database;
        this.history = history;
        this.random = random;
        reader = new Reader(caches, history, random);
    }

    void writeAny() {
        if (random.nextInt(WRITES_PER_CLEAR) == 0) {
            TestCache testCache = random.nextBoolean() ? TestCache.BOUNDED_CLEARED : TestCache.STRONG_CLEARED;
            write(Style.CLEAR, List.of(Caches.coldKey(testCache, random)), NO_PAUSE);
            return;
        }
        if (random.nextInt(WRITES_PER_FILTER_CLEAR) == 0) {
            TestCache testCache = random.nextBoolean() ? TestCache.BOUNDED_FILTERED : TestCache.STRONG_FILTERED;
            write(Style.CLEAR, List.of(Caches.coldKey(testCache, random)), NO_PAUSE);
            return;
        }
        if (random.nextInt(WRITES_PER_SQL) == 0) {
            Style style = SQL_MIX.get(random.nextInt(SQL_MIX.size()));
            if (style == Style.SQL_AUTO_COMMIT && random.nextBoolean()) {
                writeDuringLoad(style, Caches.anyKey(Caches.anyTrackedCache(random), random));
            } else {
                write(style, keysFor(style, Caches::anyKey), NO_PAUSE);
            }
            return;
        }
        if (random.nextInt(WRITES_PER_TAG) == 0) {
            TestCache testCache = Caches.anyTaggedCache(random);
            Style style = random.nextBoolean() ? Style.INVALIDATE_TAG : Style.SCOPE_TAG;
            int key = Caches.anyKey(testCache, random);
            if (testCache.hasValueTags() && random.nextBoolean()) {
                writeDuringLoad(style, key);
            } else {
                write(style, List.of(key), NO_PAUSE);
            }
            return;
        }
        Style style = MIX.get(random.nextInt(MIX.size()));
        write(style, keysFor(style, Caches::anyKey), NO_PAUSE);
    }

    /** Makes a write that a fault can strike in the middle. */
    void writeWith(Pause pause) {
        Style style = List.of(Style.WRITE, Style.SCOPE, Style.TRANSACTION, Style.SQL_TRANSACTION)
                .get(random.nextInt(4));
        write(style, keysFor(style, Caches::coldKey), pause);
    }

    /** Like {@link #writeWith}, for a write that names only a tag. */
    void writeTagWith(Pause pause) {
        write(Style.SCOPE_TAG, List.of(Caches.coldKey(Caches.anyTaggedCache(random), random)), pause);
    }

    /** Like {@link #writeWith}, for a write that only the tracked data source announces. */
    void writeSqlWith(Pause pause) {
        write(Style.SQL_TRANSACTION, keysFor(Style.SQL_TRANSACTION, Caches::coldKey), pause);
    }

    /** In order, so that transactions do not deadlock. */
    private List<Integer> keysFor(Style style, BiFunction<TestCache, Random, Integer> pick) {
        return Stream.generate(() -> pick.apply(
                        style.isBySql() ? Caches.anyTrackedCache(random) : Caches.anyUntrackedCache(random), random))
                .limit(style == Style.SCOPE || style.isTransactional() ? 3 : 1)
                .distinct()
                .sorted()
                .toList();
    }

    /** One write makes the key miss, and the next is aimed at its load, which chance would seldom hit. */
    private void writeDuringLoad(Style style, int key) {
        writeUnread(style, List.of(key), NO_PAUSE);
        CompletableFuture<Void> miss = CompletableFuture.runAsync(() -> new Reader(caches, history, random).read(key));
        RunClock.sleep(random.nextInt(20));
        writeUnread(style, List.of(key), NO_PAUSE);
        NodeRecorder.await(miss);
        reader.read(key);
    }

    private void write(Style style, List<Integer> keys, Pause pause) {
        writeUnread(style, keys, pause);
        keys.forEach(reader::read);
    }

    private void writeUnread(Style style, List<Integer> keys, Pause pause) {
        long id = history.nextId();
        history.record(new Begun(history.node, id, style, keys, history.now()));
        Outcome outcome;
        try {
            new Attempt(id, keys, pause).make(style);
            outcome = seawall.stats().undeliveredInvalidations() == 0 ? Outcome.RETURNED : Outcome.RETURNED_UNDELIVERED;
        } catch (RedisUnavailableException e) {
            outcome = Outcome.REFUSED;
        } catch (WriteNotConfirmedException e) {
            outcome = Outcome.UNCONFIRMED;
        } catch (Database.BusyException | OverloadedException e) {
            outcome = Outcome.FAILED;
        } catch (RuntimeException e) {
            // A node that is frozen for long enough finds that its outbox has not answered in time.
            if (!(e instanceof SeawallException && e.getCause() instanceof TimeoutException)) {
                history.unexpected(e);
            }
            outcome = Outcome.FAILED;
        }
        history.record(new Ended(id, outcome, history.now()));
    }

    private final class Attempt {
        private final long id;
        private final List<Integer> keys;
        private final Pause pause;

        Attempt(long id, List<Integer> keys, Pause pause) {
            this.id = id;
            this.keys = keys;
            this.pause = pause;
        }

        void make(Style style) {
            int key = keys.get(0);
            SeawallCache<Integer, Row> cache = caches.of(key);
            switch (style) {
                case WRITE -> cache.write(key, this::change);
                case WRITE_ASYNC ->
                    NodeRecorder.await(cache.writeAsync(key, () -> CompletableFuture.runAsync(this::change)));
                case SCOPE -> inScope();
                case PUT -> put(cache, key);
                case TRANSACTION -> inTransaction(true);
                case ROLLBACK -> inTransaction(false);
                case UNANNOUNCED_ROLLBACK -> {
                    cache.invalidate(key);
                    try (Change change = database.begin(id, /* ambient= */ true)) {
                        change.update(key);
                        cache.get(key);
                    }
                }
                case INVALIDATE -> {
                    change();
                    either(() -> cache.invalidate(key), () -> cache.invalidateAsync(key));
                }
                case CLEAR -> {
                    change();
                    either(cache::clear, cache::clearAsync);
                }
                case INVALIDATE_TAG -> {
                    String tag = anyTagOf(key);
                    change();
                    either(() -> seawall.invalidateTag(tag), () -> seawall.invalidateTagAsync(tag));
                }
                case SCOPE_TAG -> inScopeOfTag(key);
                case SQL_TRANSACTION -> inTrackedTransaction(true);
                case SQL_ROLLBACK -> inTrackedTransaction(false);
                case SQL_AUTO_COMMIT -> database.updateTracked(id, key);
            }
        }

        private void change() {
            try (Change change = database.begin(id, /* ambient= */ false)) {
                keys.forEach(change::update);
                commit(change);
            }
        }

        private void inScope() {
            try (WriteScope scope = seawall.beginWrite();
                    Change change = database.begin(id, /* ambient= */ false)) {
                for (int key : keys) {
                    scope.add(caches.of(key), key);
                    readBack(key, change.update(key));
                }
                commit(change);
            }
        }

        private void inScopeOfTag(int key) {
            try (WriteScope scope = seawall.beginWrite();
                    Change change = database.begin(id, /* ambient= */ false)) {
                scope.addTag(anyTagOf(key));
                readBack(key, change.update(key));
                commit(change);
            }
        }

        private String anyTagOf(int key) {
            List<String> tags = TestCache.tagsOf(key);
            return tags.get(random.nextInt(tags.size()));
        }

        private void put(SeawallCache<Integer, Row> cache, int key) {
            try (WriteScope scope = seawall.beginWrite();
                    Change change = database.begin(id, /* ambient= */ false)) {
                scope.reserve(cache, key);
                Row row = new Row(key, change.update(key), id, history.nextId());
                commit(change);
                // Gives another write of the key time to overtake this one.
                RunClock.sleep(random.nextInt(50));
                long now = history.now();
                history.record(new Load(history.node, row.load(), Load.PUT, key, row.version(), id, id, now, now));
                if (TestCache.of(key).hasValueTags()) {
                    scope.tagPut(cache, key, TestCache.tagsOf(key));
                }
                scope.put(cache, key, TestCache.isAbsent(key, row.version()) ? null : row);
            }
        }

        private void inTransaction(boolean commits) {
            try (Change change = database.begin(id, /* ambient= */ true)) {
                // A miss here is stored after the commit, unless a write comes in between.
                reader.read(Caches.anyKey(Caches.anyUntrackedCache(random), random));
                for (int key : keys) {
                    readBack(key, caches.of(key).write(key, () -> change.update(key)));
                }
                if (commits) {
                    commit(change);
                }
            }
        }

        private void inTrackedTransaction(boolean commits) {
            try (Change change = database.beginTracked(id, this::aroundCommit)) {
                keys.forEach(key -> readBack(key, change.update(key)));
                if (commits) {
                    change.commit();
                }
            }
        }

        private void readBack(int key, int version) {
            Row row = caches.of(key).get(key);
            history.record(new ReadBack(id, key, row == null ? TestCache.isAbsent(key, version) : row.origin() == id));
        }

        private void commit(Change change) {
            aroundCommit(change::commit);
        }

        private void aroundCommit(Runnable commit) {
            // Tells whether the marks can have reached Redis.
            history.sample(seawall);
            if (!pause.afterCommit()) {
                pause.action().run();
            }
            commit.run();
            if (pause.afterCommit()) {
                pause.action().run();
            }
        }

        private void either(Runnable blocking, Supplier<CompletableFuture<Void>> async) {
            if (random.nextBoolean()) {
                blocking.run();
            } else {
                NodeRecorder.await(async.get());
            }
        }
    }
}
