package dev.seawall.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the checks of the manual can fail, and point to the right line. */
class PageTest {
    @TempDir
    Path root;

    private Page page(String markdown) throws IOException {
        return new Page(root, Files.writeString(root.resolve("page.md"), markdown));
    }

    @Test
    void statementsSeeTheFixturesOrTheirOwnDeclarations() throws IOException {
        Page page = page("""
                ```java
                Map<Long, Product> some = products.getAll(ids, repository::findAll);
                products.write(primary.insert(changed), () -> replica.updateAsync(changed)).get();
                ```
                ```java
                record Product(String sku) {}
                Seawall seawall = Seawall.connect("redis://host");
                var products = seawall.cache("products", Long.class, Product.class).build(repository::find);
                String sku = products.get(1L).sku() + changed.sku();
                ```
                ```java
                public class Whole {}
                ```
                """);

        assertThat(page.compileErrors(root)).isEmpty();
    }

    @Test
    void annotatedMembersAreCompiledAsASpringBean() throws IOException {
        Page page = page("""
                ```java
                @Cacheable("products")
                public Product product(long id) { return repository.find(id); }
                @Locked(name = "stock")
                public void change() {}
                ```
                """);

        assertThat(page.compileErrors(root)).isNotEmpty().allMatch(error -> error.contains(":4: "));
    }

    @Test
    void anErrorNamesItsFileAndLine() throws IOException {
        Page page = page("""
                ```java
                products.get(1L);
                products.gett(1L);
                ```
                - In a list:
                  ```java
                  products.clear();
                  record Broken(Missing field) {}
                  ```
                ```java
                import java.util.List;
                class WithoutFixtures { Seawall seawall; }
                ```
                ```java
                class WithoutImports { Duration time; }
                ```
                ```java
                products.get(1L)
                ```
                ```sh
                not java
                ```
                """);

        assertThat(page.compileErrors(root))
                .map(error -> error.substring(0, error.indexOf(": ")))
                .containsExactly("page.md:3", "page.md:8", "page.md:12", "page.md:15", "page.md:18");
    }

    @Test
    void aLinkNeedsItsFileAndItsHeading() throws IOException {
        Files.writeString(root.resolve("other.md"), "# What `./run` installs\n# 缓存穿透\n");
        Page page = page("""
                # Top
                [a](other.md#what-run-installs) [b](other.md#缓存穿透) [c](#top) [d](https://example.com) `[e](code.md)`
                [f](missing.md)
                [g](other.md#top)
                ![h](missing.png)
                """);

        assertThat(page.brokenLinks())
                .containsExactly(
                        "page.md:3: broken link to missing.md",
                        "page.md:4: broken link to other.md#top",
                        "page.md:5: broken link to missing.png");
    }
}
