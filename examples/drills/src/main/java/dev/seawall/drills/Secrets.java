package dev.seawall.drills;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Takes the passwords of the command line out of a message, since drivers quote URLs and parts of them. */
final class Secrets {
    private static final List<Pattern> PASSWORDS = List.of(
            Pattern.compile("://(?:[^:@]*:)?(.+)@"),
            Pattern.compile("(?i)(?:password|pwd)\\w*=([^&]+)"),
            Pattern.compile("(?i)(?:password|pwd)\\w*=([^&;]+)"));

    private final List<String> longestFirst;

    Secrets(String... args) {
        longestFirst = Stream.of(args)
                .flatMap(arg -> PASSWORDS.stream()
                        .flatMap(pattern -> pattern.matcher(arg).results()))
                .flatMap(match -> Stream.of(match.group(1), decoded(match.group(1))))
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    private static String decoded(String text) {
        try {
            return URLDecoder.decode(text, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return text;
        }
    }

    String hideIn(String message) {
        String hidden = message;
        for (String secret : longestFirst) {
            hidden = hidden.replace(secret, "***");
        }
        return hidden;
    }
}
