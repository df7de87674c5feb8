package dev.seawall.spring.tracking;

import static dev.seawall.spring.Callers.letRedisClockRun;
import static dev.seawall.spring.tracking.Reads.awaitHit;
import static dev.seawall.spring.tracking.Reads.isHit;
import static dev.seawall.spring.tracking.Reads.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.Codec;
import dev.seawall.spring.CacheOptions;
import dev.seawall.spring.Node;
import dev.seawall.spring.tracking.Clinic.Breed;
import dev.seawall.spring.tracking.Clinic.Breeds;
import dev.seawall.spring.tracking.Clinic.Owner;
import dev.seawall.spring.tracking.Clinic.Owners;
import dev.seawall.spring.tracking.Clinic.Pet;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.PageRequest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Two nodes with an outbox on one PostgreSQL. Nothing evicts but their SQL. */
class SqlTrackingTest {
    static final AtomicLong ids = new AtomicLong();

    static RedisServer redis;
    static PostgresServer postgres;
    static JdbcTemplate untracked;
    static Node here;
    static Node there;

    final long id = insert();

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        postgres = PostgresServer.start();
        untracked =
                new JdbcTemplate(new DriverManagerDataSource(postgres.jdbcUrl(), postgres.user(), postgres.password()));
        untracked.execute(Clinic.TABLES);
        here = node();
        there = node();
    }

    static Node node() {
        return Node.start(
                redis.uri(),
                List.of(Clinic.class, Reads.class, OwnCodec.class),
                "spring.datasource.url=" + postgres.jdbcUrl(),
                "spring.datasource.username=" + postgres.user(),
                "spring.datasource.password=" + postgres.password(),
                "spring.datasource.hikari.minimum-idle=1",
                "spring.data.redis.repositories.enabled=false",
                "spring.jpa.properties.hibernate.cache.region.factory_class=" + MapRegions.class.getName(),
                "seawall.outbox.enabled=true",
                "seawall.outbox.create-schema=true",
                "seawall.redis-timeout=30s",
                // Wide, so that only an eviction can explain a new value.
                "seawall.defaults.max-staleness=1m",
                "seawall.defaults.track-sql=true");
    }

    @AfterAll
    static void stop() {
        here.close();
        there.close();
        postgres.close();
        redis.close();
    }

    /** An owner, with a pet and a breed of the same id. */
    static long insert() {
        long id = ids.incrementAndGet();
        untracked.update(
                "insert into owner values (?, 'old'); insert into pet values (?, 'old', ?); insert into breed values (?, 'old')",
                id,
                id,
                id,
                id);
        return id;
    }

    static void inTransaction(Node node, Runnable work) {
        node.bean(TransactionTemplate.class).executeWithoutResult(status -> work.run());
    }

    static <M> M mapper(Node node, Class<M> type) {
        return node.bean(SqlSessionTemplate.class).getMapper(type);
    }

    static EntityManager entities(Node node) {
        return node.bean(EntityManager.class);
    }

    String nameIn(String table) {
        return here.bean(JdbcTemplate.class)
                .queryForObject("select name from " + table + " where id = ?", String.class, id);
    }

    void renameIn(String table) {
        here.bean(JdbcTemplate.class).update("update " + table + " set name = 'new' where id = ?", id);
    }

    enum Library {
        JDBC_TEMPLATE {
            @Override
            String name(Node node, long id) {
                return node.bean(JdbcTemplate.class)
                        .queryForObject("select name from owner where id = ?", String.class, id);
            }

            @Override
            void rename(Node node, long id, String name) {
                node.bean(JdbcTemplate.class).update("update owner set name = ? where id = ?", name, id);
            }
        },
        JPA {
            @Override
            String name(Node node, long id) {
                return entities(node).find(Owner.class, id).name;
            }

            @Override
            void rename(Node node, long id, String name) {
                inTransaction(node, () -> entities(node).find(Owner.class, id).name = name);
            }
        },
        MYBATIS {
            @Override
            String name(Node node, long id) {
                return mapper(node, Owners.class).name(id);
            }

            @Override
            void rename(Node node, long id, String name) {
                mapper(node, Owners.class).rename(id, name);
            }
        },
        JOOQ {
            @Override
            String name(Node node, long id) {
                return jooq(node)
                        .select(field("name", String.class))
                        .from(table("owner"))
                        .where(field("id").eq(id))
                        .fetchSingle()
                        .value1();
            }

            @Override
            void rename(Node node, long id, String name) {
                jooq(node)
                        .update(table("owner"))
                        .set(field("name"), name)
                        .where(field("id").eq(id))
                        .execute();
            }
        };

        abstract String name(Node node, long id);

        abstract void rename(Node node, long id, String name);

        static DSLContext jooq(Node node) {
            return DSL.using(new TransactionAwareDataSourceProxy(node.bean(DataSource.class)), SQLDialect.POSTGRES);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWriteByPrimaryKeyEvictsThatRowOnEveryNodeAndNoOther(Library library) {
        long other = insert();
        assertThat(awaitHit(there, id, () -> library.name(there, id))).isEqualTo("old");
        awaitHit(there, other, () -> library.name(there, other));

        library.rename(here, id, "new");

        assertThat(read(here, id, () -> library.name(here, id))).isEqualTo("new");
        await().until(() -> read(there, id, () -> library.name(there, id)).equals("new"));
        assertThat(isHit(there, other, () -> library.name(there, other))).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionSeesItsOwnChangeAndARollbackLeavesNoTrace(Library library) {
        Supplier<String> name = () -> library.name(here, id);
        awaitHit(here, id, name);

        here.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            library.rename(here, id, "rolled back");
            entities(here).flush();
            assertThat(read(here, id, name)).isEqualTo("rolled back");
            status.setRollbackOnly();
        });

        assertThat(read(here, id, name)).isEqualTo("old");
        assertThat(read(there, id, () -> library.name(there, id))).isEqualTo("old");
    }

    /** Changes that Hibernate sends as SQL only when it flushes. */
    enum Unsent {
        CHANGED_FIELD("[new]") {
            @Override
            void make(long id) {
                entities(here).find(Pet.class, id).name = "new";
            }
        },
        REMOVED_REFERENCE("[]") {
            @Override
            void make(long id) {
                entities(here).remove(entities(here).getReference(Pet.class, id));
            }
        },
        NEW_ENTITY("[added, old]") {
            @Override
            void make(long id) {
                Pet pet = new Pet();
                pet.id = -id;
                pet.name = "added";
                entities(here).persist(pet);
            }
        };

        final String pets;

        Unsent(String pets) {
            this.pets = pets;
        }

        abstract void make(long id);
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionSeesItsOwnChangeBeforeTheFlush(Unsent change) {
        Supplier<String> pets = () -> Stream.of(-id, id)
                .map(key -> entities(here).find(Pet.class, key))
                .filter(Objects::nonNull)
                .map(pet -> pet.name)
                .toList()
                .toString();
        awaitHit(here, id, pets);

        here.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            assertThat(isHit(here, id, pets)).isTrue();
            change.make(id);
            assertThat(read(here, id, pets)).isEqualTo(change.pets);
            status.setRollbackOnly();
        });

        assertThat(read(here, id, pets)).isEqualTo("[old]");
    }

    @Test
    void aTransactionSeesItsOwnBatchBeforeItIsSent() {
        Owners owners =
                new SqlSessionTemplate(here.bean(SqlSessionFactory.class), ExecutorType.BATCH).getMapper(Owners.class);
        awaitHit(here, id, () -> owners.name(id));

        inTransaction(here, () -> {
            owners.rename(id, "new");
            assertThat(read(here, id, () -> owners.name(id))).isEqualTo("new");
        });

        assertThat(awaitHit(here, id, () -> owners.name(id))).isEqualTo("new");
    }

    @Test
    void aReadOnlyTransactionHasHitsThoughItsSessionHoldsEntities() {
        awaitHit(here, id, () -> nameIn("pet"));
        TransactionTemplate reading = new TransactionTemplate(here.bean(PlatformTransactionManager.class));
        reading.setReadOnly(true);

        reading.executeWithoutResult(status -> {
            entities(here).find(Owner.class, id);
            assertThat(isHit(here, id, () -> nameIn("pet"))).isTrue();
        });
    }

    @Test
    void aCachedEntityIsEditedAndSavedAndEveryQueryThatShowsItFollows() {
        OwnerRepository writer = here.bean(OwnerRepository.class);
        OwnerRepository reader = there.bean(OwnerRepository.class);
        String name = "owner " + id + ".";
        untracked.update("update owner set name = ? where id = ?", name, id);
        Supplier<List<String>> pets = () -> reader.findById(id).orElseThrow().petNames();
        Supplier<Long> found =
                () -> reader.findByNameStartingWith(name, PageRequest.of(0, 5)).getTotalElements();
        awaitNoLoad("owners", pets);
        awaitNoLoad("searches", found);

        Owner owner = writer.findById(id).orElseThrow();
        Pet pet = new Pet();
        pet.id = -id;
        pet.name = "added";
        owner.pets.add(pet);
        writer.save(owner);
        await().until(() -> pets.get().equals(List.of("added", "old")));

        awaitNoLoad("owners", pets);
        renameIn("pet");
        await().until(() -> pets.get().equals(List.of("added", "new")));

        awaitNoLoad("searches", found);
        Owner namesake = new Owner();
        namesake.id = -id;
        namesake.name = name;
        writer.save(namesake);
        await().until(() -> found.get() == 2);
    }

    @Test
    void aBulkReadFollowsAChangedRowAndOneThatDidNotExist() {
        long absent = ids.incrementAndGet();
        Supplier<List<String>> names = () -> there.bean(OwnerRepository.class).findAllById(List.of(id, absent)).stream()
                .map(owner -> owner.name)
                .toList();
        awaitNoLoad("owners", names);
        renameIn("owner");
        await().until(() -> names.get().equals(List.of("new")));

        awaitNoLoad("owners", names);
        here.bean(JdbcTemplate.class).update("insert into owner values (?, 'late')", absent);
        await().until(() -> names.get().equals(List.of("new", "late")));
    }

    static void awaitNoLoad(String cache, Supplier<?> read) {
        await().until(() -> {
            long loads = there.stats(cache).loads();
            var unused = read.get();
            return there.stats(cache).loads() == loads;
        });
    }

    @Test
    void anEntryDependsOnWhatANestedHitWasReadFrom() {
        Supplier<String> pet = () -> nameIn("pet");
        Supplier<String> both = () -> nameIn("owner") + " " + read(here, "pet " + id, pet);
        awaitHit(here, "pet " + id, pet);
        awaitHit(here, id, both);

        renameIn("pet");

        assertThat(read(here, id, both)).isEqualTo("old new");
    }

    @Test
    void aFutureThatQueriesOnAnotherThreadIsNeverStale() {
        awaitHit(here, -id, () -> nameIn("owner") + nameIn("pet"));
        Supplier<CompletableFuture<String>> both = () -> {
            String owner = nameIn("owner");
            return CompletableFuture.supplyAsync(() -> owner + " " + nameIn("pet"));
        };
        assertThat(here.bean(Reads.class).later(id, both).join()).isEqualTo("old old");

        renameIn("pet");

        assertThat(here.bean(Reads.class).later(id, both).join()).isEqualTo("old new");
    }

    @Test
    void thePoolIsStillInjectedByItsClassAndMeasured() {
        inTransaction(here, () -> {
            nameIn("owner");
            assertThat(here.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections())
                    .isPositive();
            assertThat(Stream.of("jdbc.connections.active", "hikaricp.connections.max"))
                    .allMatch(name ->
                            here.bean(MeterRegistry.class).get(name).gauge().value() > 0);
        });
    }

    @Test
    void theOutboxRowOfAWriteCommitsWithIt() {
        awaitHit(here, id, () -> nameIn("owner"));
        untracked.execute("""
                create table outbox_log (writer xid);
                create function log_outbox() returns trigger language plpgsql
                    as 'begin insert into outbox_log values (pg_current_xact_id()::xid); return new; end';
                create trigger logged after insert on seawall_outbox for each row execute function log_outbox()""");
        try {
            inTransaction(here, () -> renameIn("owner"));
            assertThat(untracked.queryForObject(
                            "select count(*) from outbox_log, owner where id = ? and writer = owner.xmin",
                            Long.class,
                            id))
                    .isPositive();
        } finally {
            untracked.execute("drop function log_outbox cascade; drop table outbox_log");
        }
    }

    /** In each case SQL shows a part of what the loader read, so that an entry would have dependencies, but too few. */
    @Nested
    class WhenAnOrmAnswersAPart {
        WhenAnOrmAnswersAPart() {
            awaitHit(here, -id, () -> nameIn("owner") + nameIn("pet") + nameIn("breed"));
            // A load from a session is kept for long only if its key and rows are known to have been quiet since that
            // began.
            here.cache("texts").evict(id);
            here.cache("coded").evict(id);
            letRedisClockRun(ofMillis(100));
        }

        String withPet(Supplier<String> part) {
            return read(here, id, () -> nameIn("pet") + " " + part.get());
        }

        void assertFollows(String table) {
            renameIn(table);
            assertThat(withPet(() -> nameIn(table))).isEqualTo("old new");
        }

        /** Runs as a web request does under spring.jpa.open-in-view. */
        void inRequest(Consumer<EntityManager> handler) throws Exception {
            EntityManagerFactory factory = here.bean(EntityManagerFactory.class);
            here.context().getBean("seawallRequestClock", Filter.class).doFilter(null, null, (request, response) -> {
                try (EntityManager session = factory.createEntityManager()) {
                    TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
                    handler.accept(session);
                } finally {
                    TransactionSynchronizationManager.unbindResource(factory);
                }
            });
        }

        @Test
        void fromTheSessionOfARequest() throws Exception {
            inRequest(session -> {
                session.find(Owner.class, id);
                withPet(() -> session.find(Owner.class, id).name);
            });
            assertFollows("owner");
        }

        @Test
        void fromTheSessionOfATransaction() {
            inTransaction(here, () -> {
                Library.JPA.name(here, id);
                withPet(() -> Library.JPA.name(here, id));
            });
            assertFollows("owner");
        }

        @Test
        void fromASessionThatWasOpenedByHand() {
            try (EntityManager session = here.bean(EntityManagerFactory.class).createEntityManager()) {
                session.find(Owner.class, id);
                withPet(() -> session.find(Owner.class, id).name);
            }
            assertFollows("owner");
        }

        @Test
        void fromAnAssociationThatWasLoadedBefore() throws Exception {
            Supplier<String> pets = () -> entities(here)
                    .createQuery("from owner where id = ?1", Owner.class)
                    .setParameter(1, id)
                    .getSingleResult()
                    .petNames()
                    .toString();
            inRequest(session -> {
                assertThat(pets.get()).isEqualTo("[old]");
                read(here, id, pets);
            });
            renameIn("pet");
            inRequest(session -> assertThat(read(here, id, pets)).isEqualTo("[new]"));
        }

        @Test
        void fromHibernatesSecondLevelCache() {
            entities(here).find(Breed.class, id);
            withPet(() -> entities(here).find(Breed.class, id).name);
            assertFollows("breed");
        }

        @Test
        void fromTheLocalCacheOfMyBatis() {
            inTransaction(here, () -> {
                Library.MYBATIS.name(here, id);
                withPet(() -> Library.MYBATIS.name(here, id));
            });
            assertFollows("owner");
        }

        @Test
        void fromAMyBatisSessionThatWasOpenedByHand() {
            try (SqlSession session = here.bean(SqlSessionFactory.class).openSession()) {
                session.getMapper(Owners.class).name(id);
                withPet(() -> session.getMapper(Owners.class).name(id));
            }
            assertFollows("owner");
        }

        @Test
        void fromTheSecondLevelCacheOfMyBatis() {
            mapper(here, Breeds.class).name(id);
            withPet(() -> mapper(here, Breeds.class).name(id));
            assertFollows("breed");
        }

        @Test
        void fromTheSecondLevelCacheOfANestedSelect() {
            mapper(here, Owners.class).withNestedSelect(id);
            withPet(() -> mapper(here, Owners.class).withNestedSelect(id).name);
            assertFollows("breed");
        }

        @Test
        void lazilyToTheApplicationsCodec() throws Exception {
            Supplier<List<String>> pets = () -> here.bean(Reads.class)
                    .withOwnCodec(id, () -> entities(here).find(Owner.class, id))
                    .petNames();
            inRequest(session -> assertThat(pets.get()).containsExactly("old"));
            renameIn("pet");
            inRequest(session -> assertThat(pets.get()).containsExactly("new"));
        }

        @Test
        void butALoadThatBeginsItsSessionIsCachedWithItsLazyAssociations() {
            Supplier<String> pets = () -> here.bean(TransactionTemplate.class)
                    .execute(status ->
                            entities(here).find(Owner.class, id).petNames().toString());
            awaitHit(here, id, pets);
            renameIn("pet");
            assertThat(read(here, id, pets)).isEqualTo("[new]");
        }
    }

    /** Keeps the name of an owner's one pet, which it loads if need be. */
    static class OwnCodec implements Codec<Object> {
        @Bean
        CacheOptions coded() {
            return CacheOptions.of("coded").codec(type -> this);
        }

        @Override
        public String format() {
            return "pet/1";
        }

        @Override
        public byte[] encode(Object owner) {
            return ((Owner) owner).petNames().get(0).getBytes(UTF_8);
        }

        @Override
        public Object decode(byte[] name) {
            Owner owner = new Owner();
            owner.pets.add(new Pet());
            owner.pets.get(0).name = new String(name, UTF_8);
            return owner;
        }
    }

    @Nested
    class Wiring extends WiringCases {
        Wiring() {
            super(redis, postgres, id);
        }
    }
}
