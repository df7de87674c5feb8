package dev.seawall.spring.internal.deletes;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A pattern of {@code KEYS} or {@code SCAN}, reduced to the texts between its wildcards. */
final class Glob {
    private static final Pattern TOKEN = Pattern.compile("\\\\.|\\[[^]]*]|.", Pattern.DOTALL);

    private final String head;
    private final boolean isOneKey;

    /** The first text after the leading wildcards, if the pattern begins with one. */
    private final String firstText;

    Glob(String pattern) {
        List<String> tokens =
                TOKEN.matcher(pattern).results().map(MatchResult::group).toList();
        isOneKey = tokens.stream().noneMatch(Glob::isWildcard);
        head = textAtStartOf(tokens);
        firstText = textAtStartOf(tokens.stream().dropWhile(Glob::isWildcard).toList());
    }

    private static boolean isWildcard(String token) {
        return token.equals("*") || token.equals("?") || token.startsWith("[");
    }

    private static String textAtStartOf(List<String> tokens) {
        StringBuilder text = new StringBuilder();
        tokens.stream()
                .takeWhile(token -> !isWildcard(token))
                .forEach(token -> text.append(token, token.startsWith("\\") ? 1 : 0, token.length()));
        return text.toString();
    }

    boolean isOneKey() {
        return isOneKey;
    }

    /** Returns what every match begins with. */
    String head() {
        return head;
    }

    /**
     * Returns whether the pattern aims at keys with this prefix, which its head does not cover. A pattern such as
     * {@code *token*} could match a key of any cache, and to clear them all would be an avalanche. It needs no stand-in,
     * since it matches the text of Seawall's own keys.
     */
    boolean reachesInto(String prefix) {
        if (!head.isEmpty()) {
            return prefix.startsWith(head);
        }
        if (firstText.isEmpty() || (prefix.contains(firstText) && !firstText.equals(":"))) {
            return true;
        }
        for (int overlap = 2; overlap < firstText.length(); overlap++) {
            if (prefix.endsWith(firstText.substring(0, overlap))) {
                return true;
            }
        }
        return false;
    }
}
