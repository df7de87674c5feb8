package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.Codec;
import dev.seawall.TypeToken;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.proxy.HibernateProxy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HibernateTest {
    @Entity(name = "Author")
    public static class Author {
        @Id
        long id;

        String name;

        @OneToMany(mappedBy = "author")
        Set<Book> books = new HashSet<>();
    }

    @Entity(name = "Book")
    public static class Book {
        @Id
        long id;

        @ManyToOne(fetch = FetchType.LAZY)
        Author author;
    }

    @Entity(name = "Shelf")
    public static class Shelf {
        @Id
        long id;

        @ElementCollection
        List<String> labels = new ArrayList<>();

        @ElementCollection
        Map<String, Integer> counts = new HashMap<>();
    }

    private static SessionFactory database;

    @BeforeAll
    static void fillDatabase() {
        database = new Configuration()
                .addAnnotatedClass(Author.class)
                .addAnnotatedClass(Book.class)
                .addAnnotatedClass(Shelf.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:values")
                .setProperty("hibernate.hbm2ddl.auto", "create-drop")
                .buildSessionFactory();
        database.inTransaction(session -> {
            Book book = new Book();
            book.author = new Author();
            book.author.name = "Ann";
            Shelf shelf = new Shelf();
            shelf.labels.add("new");
            shelf.counts.put("novels", 3);
            List.of(book.author, book, shelf).forEach(session::persist);
        });
    }

    @AfterAll
    static void closeDatabase() {
        database.close();
    }

    private static <V> ValueFormat<V> format(Class<V> type, boolean json) {
        return ValueFormat.of(type, json ? Codec.json(type) : null, ValueSettings.defaults());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnloadedProxyIsNeitherLoadedNorCached(boolean json) {
        ValueFormat<Book> format = format(Book.class, json);
        try (Session session = database.openSession()) {
            Book book = session.find(Book.class, 0L);
            assertThat(format.shareable(book)).isFalse();
            assertThatThrownBy(() -> format.encode(book))
                    .isInstanceOf(UncacheableValueException.class)
                    .hasMessageContainingAll(Author.class.getName(), "Fetch the association");
            assertThat(Hibernate.isInitialized(book.author)).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnloadedCollectionIsNamedAfterTheSessionHasClosed(boolean json) {
        Author author = database.fromSession(session -> session.find(Author.class, 0L));
        assertThatThrownBy(() -> format(Author.class, json).encode(author))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContainingAll("Author.books", "has not loaded");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void loadedProxiesAndCollectionsComeBackAsPlainObjects(boolean json) {
        Shelf shelf = database.fromSession(session -> {
            Shelf proxy = session.getReference(Shelf.class, 0L);
            Shelf loaded = Hibernate.unproxy(proxy, Shelf.class);
            Hibernate.initialize(loaded.labels);
            Hibernate.initialize(loaded.counts);
            return proxy;
        });
        assertThat(shelf).isInstanceOf(HibernateProxy.class);
        Shelf copy = roundTrip(format(Shelf.class, json), shelf);
        assertThat(copy).isExactlyInstanceOf(Shelf.class);
        assertThat(copy.labels).isExactlyInstanceOf(ArrayList.class).containsExactly("new");
        assertThat(copy.counts).isInstanceOf(HashMap.class).containsExactly(Map.entry("novels", 3));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnloadedCollectionIsNotLoadedWhenItIsTheWholeValue(boolean json) {
        TypeToken<List<String>> type = new TypeToken<>() {};
        ValueFormat<List<String>> format =
                ValueFormat.of(type.type(), json ? Codec.json(type) : null, ValueSettings.defaults());
        database.inSession(session -> {
            List<String> labels = session.find(Shelf.class, 0L).labels;
            assertThatThrownBy(() -> format.encode(labels)).isInstanceOf(UncacheableValueException.class);
            assertThat(Hibernate.isInitialized(labels)).isFalse();
        });
    }

    @Test
    void aBidirectionalAssociationKeepsItsCycle() {
        Book book = database.fromSession(session -> {
            Book found = session.find(Book.class, 0L);
            Hibernate.initialize(Hibernate.unproxy(found.author, Author.class).books);
            return found;
        });
        Book copy = roundTrip(Formats.of(Book.class), book);
        assertThat(copy.author).isExactlyInstanceOf(Author.class);
        assertThat(copy.author.name).isEqualTo("Ann");
        assertThat(copy.author.books).singleElement().isSameAs(copy);
    }
}
