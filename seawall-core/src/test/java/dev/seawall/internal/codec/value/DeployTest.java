package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.load;
import static dev.seawall.internal.codec.value.Formats.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.internal.codec.key.KeyFormat;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Versions of one class, each in its own class loader, as after a deploy or a restart by Spring's devtools. */
class DeployTest {
    @TempDir
    Path directory;

    private final List<URLClassLoader> loaders = new ArrayList<>();

    @AfterEach
    void closeLoaders() throws IOException {
        for (URLClassLoader loader : loaders) {
            loader.close();
        }
    }

    private Class<?> deploy(String source) throws Exception {
        Path classes = Files.createTempDirectory(directory, "classes");
        Path file = Files.writeString(classes.resolve("Item.java"), "package shop; public " + source);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classes.toString(),
                                "-d",
                                classes.toString(),
                                file.toString()))
                .isZero();
        URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()});
        loaders.add(loader);
        return loader.loadClass("shop.Item");
    }

    private static Object create(Class<?> type, Object... arguments) throws Exception {
        return type.getConstructors()[0].newInstance(arguments);
    }

    private static ValueFormat<Object> anythingInShop(Class<?> version) {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(version.getClassLoader());
        try {
            return Formats.allowingPackage(Object.class, "shop");
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    @Test
    void everyChangeOfShapeChangesTheFingerprint() throws Exception {
        List<Integer> shapes = new ArrayList<>();
        for (String source : List.of(
                "record Item(int a, int b) {}",
                "record Item(int a, int b, int c) {}",
                "record Item(int a) {}",
                "record Item(int a, long b) {}",
                "record Item(int b, int a) {}",
                "record Item(int a, int z) {}",
                "class Item { int a, b; }",
                "class Item implements java.io.Serializable { int a, b; Object readResolve() { return this; } }",
                "record Item(java.util.List<P> p) { record P(int x) {} }",
                "record Item(java.util.List<P> p) { record P(long x) {} }",
                "record Item(E e) { enum E { A, B } }",
                "record Item(E e) { enum E { B, A } }",
                "sealed interface Item { record A() implements Item {} }",
                "sealed interface Item { record A() implements Item {} record B() implements Item {} }")) {
            shapes.add(Formats.of(deploy(source)).shape());
        }
        assertThat(shapes).doesNotHaveDuplicates();
    }

    @Test
    void methodsConstantsAndTheOrderOfFieldsDoNot() throws Exception {
        assertThat(Formats.of(deploy("class Item { int a; long b; }")).shape())
                .isEqualTo(Formats.of(deploy("class Item { static int c; long b; int a; void e() {} }"))
                        .shape());
    }

    @Test
    void keysThatSwapTheirFieldsHaveOneTextButTwoFingerprints() throws Exception {
        Class<?> before = deploy("record Item(int tenant, int id) {}");
        Class<?> after = deploy("record Item(int id, int tenant) {}");
        assertThat(KeyFormat.of(before).text(create(before, 1, 2)))
                .isEqualTo(KeyFormat.of(after).text(create(after, 1, 2)));
        assertThat(KeyFormat.of(before).shape())
                .isNotEqualTo(KeyFormat.of(after).shape());
    }

    @Test
    void aClassFromAnAllowedPackageIsAMissOnceItHasChanged() throws Exception {
        Class<?> before = deploy("record Item(int a, int b) {}");
        byte[] stored = store(anythingInShop(before), create(before, 1, 2));
        ValueFormat<Object> after = anythingInShop(deploy("record Item(int b, int a) {}"));
        assertThatThrownBy(() -> load(after, stored))
                .isInstanceOf(UndecodableValueException.class)
                .hasMessageContaining("another version");
    }

    @Test
    void afterARestartEntriesBecomeInstancesOfTheNewClass() throws Exception {
        Class<?> before = deploy("record Item(int a) {}");
        Class<?> after = deploy("record Item(int a) {}");
        ValueFormat<Object> oldFormat = Formats.allowing(before);
        ValueFormat<Object> newFormat = Formats.allowing(after);
        assertThat(newFormat.shape()).isEqualTo(oldFormat.shape());
        assertThat(load(newFormat, store(oldFormat, create(before, 7)))).isEqualTo(create(after, 7));
        assertThat(load(anythingInShop(after), store(anythingInShop(before), create(before, 7))))
                .isEqualTo(create(after, 7));
    }

    @Test
    void aCacheThatOutlivedItsClassLoaderDoesNotStoreTheNewClass() throws Exception {
        Class<?> before = deploy("record Item(int a) {}");
        Object value = create(deploy("record Item(int a) {}"), 7);
        assertThat(List.of(Formats.allowing(before), anythingInShop(before)))
                .allSatisfy(format -> assertThatThrownBy(() -> format.encode(value))
                        .isInstanceOf(UncacheableValueException.class)
                        .hasMessageContaining("class loader"));
    }
}
