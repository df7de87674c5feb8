package dev.seawall.spring.internal.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.core.io.ClassPathResource;

/**
 * What a browser gets at the endpoint's address: one document, put together from the resources of this package. With no
 * second address, whatever exposes, moves or secures the endpoint does the same for the page.
 */
@EndpointWebExtension(endpoint = SeawallEndpoint.class)
public class Page {
    /** They become one module, in which each may use those before it. */
    private static final List<String> SCRIPTS =
            List.of("text.js", "dom.js", "chart.js", "rankings.js", "caches.js", "overview.js", "main.js");

    private final String html;

    Page() {
        String style = read("page.css");
        String script = SCRIPTS.stream().map(Page::read).collect(joining("\n"));
        String policy = String.join(
                "; ",
                "default-src 'none'",
                "style-src " + hashOf(style),
                "script-src " + hashOf(script),
                "connect-src 'self'",
                "img-src data:",
                "base-uri 'none'",
                "require-trusted-types-for 'script'");
        html = read("page.html")
                .replace("{{policy}}", policy)
                .replace("{{style}}", style)
                .replace("{{script}}", script);
    }

    @ReadOperation(produces = "text/html;charset=UTF-8")
    public String html() {
        return html;
    }

    /** A browser hashes the text after it has turned every line end into a line feed. */
    private static String read(String name) {
        try {
            return new ClassPathResource(name, Page.class)
                    .getContentAsString(UTF_8)
                    .replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hashOf(String source) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(source.getBytes(UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(hash) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
