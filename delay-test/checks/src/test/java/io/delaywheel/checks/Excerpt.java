package io.delaywheel.checks;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A block of code in the manual. A line that holds only {@code // ...} stands for code that is left out. */
record Excerpt(String page, String text) {

    private static final Pattern GAP = Pattern.compile("(?m)^\\s*// \\.\\.\\.\\s*$");

    /** Text blocks, strings, characters and comments whole; then words; then any other character. */
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)\"\"\".*?\"\"\"|\"(?:\\\\.|[^\"\\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\\n])*+'|//[^\\n]*|/\\*.*?\\*/|\\w+|\\S");

    static List<Excerpt> of(String page, String markdown, String language) {
        return Pattern.compile("(?ms)^ *```" + language + " *\\n(.*?)^ *```")
                .matcher(markdown)
                .results()
                .map(block -> new Excerpt(page, block.group(1)))
                .toList();
    }

    /** Java without its comments and layout. */
    static String bare(String java) {
        return TOKEN.matcher(java)
                .results()
                .map(MatchResult::group)
                .filter(token -> !token.startsWith("//") && !token.startsWith("/*"))
                .map(token -> token.replaceAll("\\n\\s*", "\n"))
                .collect(Collectors.joining("\0", "\0", "\0"));
    }

    /** Whether its parts stand, in order, in a source that has been through {@link #bare}. */
    boolean isIn(String bareSource) {
        int from = 0;
        for (String part : GAP.splitAsStream(text)
                .filter(one -> !one.isBlank())
                .map(Excerpt::bare)
                .toList()) {
            int at = bareSource.indexOf(part, from);
            if (at < 0) {
                return false;
            }
            from = at + part.length() - 1;
        }
        return true;
    }

    @Override
    public String toString() {
        return page + ": " + text.lines().limit(3).map(String::strip).collect(Collectors.joining(" "));
    }
}
